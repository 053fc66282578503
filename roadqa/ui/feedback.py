"""Showing on a page why a write was refused. The API reports the same errors as JSON."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest

from workers.refusals import Refusal


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, refusal.message)
    except ValidationError as error:
        for field, faults in error.update_error_dict({}).items():
            form.add_error(field if field in form.fields else None, ValidationError(faults))


@contextmanager
def announced(request: HttpRequest, success: str) -> Iterator[None]:
    """For a button with no form of its own: the next page says how it went."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, success)
