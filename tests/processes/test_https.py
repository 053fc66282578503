import ipaddress
import re
import ssl
import subprocess
import sys

import httpx
import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from roadqa.web import certificates
from tests.fixtures.server import DATABASE_FILE, Server, migrated_database, wait_until


def verify(authority, server, host):
    root, leaf = (x509.load_pem_x509_certificate(it.read_bytes()) for it in (authority, server))
    name = x509.DNSName(host) if host[0].isalpha() else x509.IPAddress(ipaddress.ip_address(host))
    return PolicyBuilder().store(Store([root])).build_server_verifier(name).verify(leaf, [])


@pytest.mark.parametrize("host", ["127.0.0.1", "roadqa.test"])
def test_the_authority_is_kept_and_vouches_for_its_own_address_only(tmp_path, host):
    before = certificates.fingerprint(certificates.issue(tmp_path, host)[0])
    authority, server = certificates.issue(tmp_path, host)
    assert certificates.fingerprint(authority) == before
    assert authority.stat().st_mode & 0o077 == 0
    assert len(verify(authority, server, host)) == 2
    for other in ("127.0.0.2", "bank.test"):
        certificates._make_server(server, authority, other)
        with pytest.raises(VerificationError, match="constraint"):
            verify(authority, server, other)


def test_a_phone_that_trusts_the_authority_reaches_the_site(tmp_path):
    site = Server(tmp_path)
    site.data_dir.mkdir()
    (site.data_dir / DATABASE_FILE).write_bytes(migrated_database())
    command = [sys.executable, "-m", "roadqa", "serve", "--port", "0", "--https"]
    with site.log.open("w") as log:
        site.process = subprocess.Popen(command, env=site.environment, stdout=log, stderr=log)
    try:
        url = wait_until(lambda: re.search(r"ready at (https://127\S+)", site.output), 120)[1]
        authority = site.data_dir / "https" / "authority-127.0.0.1.pem"
        trust = ssl.create_default_context(cafile=authority)
        with httpx.Client(base_url=url, verify=trust, timeout=60) as phone:
            offered, steps = phone.get("phone/roadqa.crt").content, phone.get("phone/").text
            assert "Secure" in phone.get("accounts/login/").headers["set-cookie"]
    finally:
        site.stop()
    assert trust.get_ca_certs(binary_form=True) == [offered]
    assert certificates.fingerprint(authority) in site.output
    assert certificates.fingerprint(authority) in steps


def test_a_certificate_with_the_wrong_key_is_refused_with_the_remedy(tmp_path):
    authority, server = certificates.issue(tmp_path, "127.0.0.1")
    done = Server(tmp_path).command("serve", "--port", 0, "--cert", server, "--key", authority)
    assert done.returncode == 1
    assert "belong together" in done.stderr
