"""HTTPS for `roadqa serve`, without which a phone gives a page no camera and no position."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import click
from django.conf import settings

AUTHORITY_VARIABLE = "ROADQA_LOCAL_AUTHORITY"


def certificate_files(cert: Path | None, key: Path | None) -> list[str]:
    """For the web process: a certificate and its key. With none given, they are made here."""
    if not settings.PUBLIC_URL.startswith("https://"):
        raise click.ClickException("With HTTPS, ROADQA_URL must start with https://.")
    if cert:
        _check(cert, key or cert)
        return [str(cert.resolve()), str((key or cert).resolve())]
    from roadqa.web.certificates import issue

    host = str(urlsplit(settings.PUBLIC_URL).hostname).encode("idna").decode()
    authority, server = issue(settings.DATA_DIR / "https", host)
    os.environ[AUTHORITY_VARIABLE] = settings.LOCAL_AUTHORITY = str(authority)
    return [str(server), str(server)]


def invite_phones() -> None:
    import segno

    from roadqa.web.certificates import fingerprint

    address = f"{settings.PUBLIC_URL}/phone/"
    click.echo(f"To set up a phone, scan this code or open {address}")
    segno.make(address).terminal(compact=True)
    if authority := os.environ.get(AUTHORITY_VARIABLE):
        click.echo(f"The certificate's SHA-256 fingerprint is\n{fingerprint(authority)}\n")


def _check(cert: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError as error:
        raise click.ClickException(
            f"The certificate {cert} cannot be used with the key in {key}. Give PEM files that "
            "belong together with --cert and --key, the key without a password."
        ) from error
