"""Links that leave the application, and the email that carries them where there is a server."""

import logging
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from roadqa.accounts import guards
from roadqa.web.rates import TooMany

logger = logging.getLogger(__name__)


def public_link(path: str) -> str:
    """Never built from a request's Host header, which the sender controls."""
    return settings.PUBLIC_URL.rstrip("/") + path


def send(template: str, email: str, subject: str, context: dict[str, Any]) -> bool:
    """Whether the mail server took it. Its failure must not lose the work that led here."""
    if not settings.EMAIL_ENABLED:
        return False
    try:
        guards.MAIL.count(f"{template} {email}")
        send_mail(subject, render_to_string(template, context), None, [email])
    except TooMany:
        return False
    except OSError:
        logger.exception("The mail server did not take a message.")
        return False
    return True
