"""A certificate authority of the installation's own, which can vouch for one address only."""

import datetime as dt
import ipaddress
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from roadqa.storage.whole_files import whole_file

AUTHORITY_DAYS = 3650
# The longest that every phone accepts.
SERVER_DAYS = 397
PEM = serialization.Encoding.PEM
EVERY_ADDRESS = [x509.IPAddress(ipaddress.ip_network(every)) for every in ("0.0.0.0/0", "::/0")]
KEY_USES = (
    *("digital_signature", "content_commitment", "key_encipherment", "data_encipherment"),
    *("key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only"),
)
Key = ec.EllipticCurvePrivateKey


def issue(folder: Path, host: str) -> tuple[Path, Path]:
    """The files of the authority, which is kept, and of a new server certificate.

    Each holds its certificate and its key.
    """
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    authority, server = folder / f"authority-{host}.pem", folder / "server.pem"
    if not authority.exists() or _certificate(authority).not_valid_after_utc < _in_days(30):
        _make_authority(authority, host)
    _make_server(server, authority, host)
    return authority, server


def authority_der(path: Path | str) -> bytes:
    """The certificate alone, without its key."""
    return _certificate(path).public_bytes(serialization.Encoding.DER)


def fingerprint(path: Path | str) -> str:
    return _certificate(path).fingerprint(hashes.SHA256()).hex(" ").upper()


def _make_authority(path: Path, host: str) -> None:
    key, name = ec.generate_private_key(ec.SECP256R1()), _name(f"RoadQA at {host}"[:64])
    builder = (
        _begin(name, name, key, AUTHORITY_DAYS)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_usage("key_cert_sign"), critical=True)
        .add_extension(_constraints(host), critical=True)
    )
    _save(path, builder.sign(key, hashes.SHA256()), key)


def _make_server(path: Path, authority: Path, host: str) -> None:
    signer = serialization.load_pem_private_key(authority.read_bytes(), None)
    assert isinstance(signer, Key)
    key, address = ec.generate_private_key(ec.SECP256R1()), _address(host)
    named = x509.IPAddress(address) if address else x509.DNSName(host)
    signer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    builder = (
        _begin(_name("RoadQA server"), _certificate(authority).subject, key, SERVER_DAYS)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(_usage("digital_signature"), critical=True)
        .add_extension(x509.SubjectAlternativeName([named]), critical=False)
        .add_extension(signer_id, critical=False)
    )
    _save(path, builder.sign(signer, hashes.SHA256()), key)


def _constraints(host: str) -> x509.NameConstraints:
    """A kind of name that is not listed would be free, so both kinds are."""
    if address := _address(host):
        alone = x509.IPAddress(ipaddress.ip_network(address))
        return x509.NameConstraints([alone, x509.DNSName("invalid")], None)
    return x509.NameConstraints([x509.DNSName(host)], EVERY_ADDRESS)


def _begin(subject: x509.Name, issuer: x509.Name, key: Key, days: int) -> x509.CertificateBuilder:
    public = key.public_key()
    # From yesterday, for a phone whose clock is behind.
    span = _in_days(-1), _in_days(days - 1)
    return (
        x509.CertificateBuilder(issuer, subject, public, x509.random_serial_number())
        .not_valid_before(span[0])
        .not_valid_after(span[1])
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )


def _usage(only: str) -> x509.KeyUsage:
    return x509.KeyUsage(**{use: use == only for use in KEY_USES})


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _in_days(days: int) -> dt.datetime:
    return dt.datetime.now(dt.UTC) + dt.timedelta(days=days)


def _certificate(path: Path | str) -> x509.Certificate:
    return x509.load_pem_x509_certificate(Path(path).read_bytes())


def _save(path: Path, certificate: x509.Certificate, key: Key) -> None:
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with whole_file(path) as part:
        part.write_bytes(certificate.public_bytes(PEM) + secret)
