import pytest

pytestmark = pytest.mark.django_db


def test_an_unknown_address_is_json_under_the_api_and_a_page_elsewhere(client):
    answer = client.get("/api/v1/projects/one/")
    assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")
    assert "Page not found" in client.get("/nothing/").text
