"""Taking secrets out of text that nobody here wrote, such as a library's error."""

import os
import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

HIDDEN = "[hidden]"
MOST_CHARACTERS = 20_000
# A shorter one would blank out ordinary words.
SHORTEST_SECRET = 8
SECRET_VARIABLES = ("ROADQA_SECRET_KEY", "ROADQA_METRICS_TOKEN", "ROADQA_OIDC_CLIENT_SECRET")
SERVICE_VARIABLES = ("DATABASE_URL", "REDIS_URL", "STORAGE_URL", "EMAIL_URL")
PATTERNS = [
    # Of an address, only the server is kept.
    (re.compile(r"://[^\s/]*@"), "://"),
    (re.compile(r"(://[^\s/?#'\"]+)[/?#][^\s'\"]+"), rf"\1/{HIDDEN}"),
    (re.compile(r"\?[\w.%-]{1,100}=[^\s'\"]*"), f"?{HIDDEN}"),
    (re.compile(r"\brq[a-z]_[\w-]{20,}"), HIDDEN),
]


def redacted(text: str, private: Iterable[str] = ()) -> str:
    for secret in (*private, *_configured_secrets()):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    for pattern, replacement in PATTERNS:
        text = pattern.sub(replacement, text)
    half = MOST_CHARACTERS // 2
    return text if len(text) <= MOST_CHARACTERS else f"{text[:half]} … {text[-half:]}"


@cache
def _configured_secrets() -> list[str]:
    addresses = " ".join(os.environ.get(name, "") for name in SERVICE_VARIABLES)
    passwords = re.findall(r"://[^\s:]*:(\S+)@", addresses)
    keys = [os.environ.get(name, "") for name in SECRET_VARIABLES]
    return [*passwords, *map(unquote, passwords), *keys]
