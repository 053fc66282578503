"""Reading `STORAGE_URL`. No message here repeats it, since it holds a secret."""

from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

SCHEMES = {"s3": "https", "s3+plain": "http"}
FORM = (
    "STORAGE_URL must look like s3://KEY:SECRET@s3.example.org/BUCKET, with /PREFIX and "
    "?region=NAME if you need them. Use s3+plain:// for a server without TLS, and write a / in "
    "the secret as %2F. Leave it unset to keep files in the data folder."
)


@dataclass(frozen=True)
class Address:
    endpoint: str
    bucket: str
    prefix: str
    region: str
    key: str = field(repr=False)
    secret: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.endpoint}/{self.bucket}/{self.prefix}".rstrip("/")


def address_of(given: str) -> Address:
    try:
        url = urlsplit(given.strip())
        is_whole = url.hostname and url.port != 0 and url.username and url.password
    except ValueError:
        raise ImproperlyConfigured(FORM) from None
    bucket, _, prefix = unquote(url.path).strip("/").partition("/")
    options = parse_qs(url.query)
    if not (is_whole and bucket and url.scheme in SCHEMES and options.keys() <= {"region"}):
        raise ImproperlyConfigured(FORM)
    return Address(
        endpoint=f"{SCHEMES[url.scheme]}://{url.netloc.rpartition('@')[2]}",
        bucket=bucket,
        prefix=prefix,
        region=options.get("region", ["us-east-1"])[0],
        key=unquote(url.username or ""),
        secret=unquote(url.password or ""),
    )
