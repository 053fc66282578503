"""Addresses of a test, and what its pages say."""

import html
import re


def address(test, part=""):
    return f"/projects/{test.project_id}/tests/{test.pk}/{part}"


def api_address(test, part=""):
    return f"/api/v1{address(test, part)}"


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())
