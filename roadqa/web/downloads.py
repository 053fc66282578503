"""Handing out a stored file. The view has checked who may have it."""

from typing import IO

from django.http import Http404

from roadqa.storage.files import Stored


def opened(file: Stored, if_missing: str) -> IO[bytes]:
    """For a response, which closes it."""
    try:
        return file.open()
    except FileNotFoundError:
        raise Http404(if_missing) from None
