import pytest
from playwright.sync_api import expect

from tests.fixtures.live import LiveProject

LISTEN = """
window.heard = [];
for (const topic of ["live:note", "live:resync"]) {
  addEventListener(topic, (event) => heard.push(event.detail.n ?? "resync"), true);
}
"""


@pytest.fixture(scope="module")
def live(installation):
    return LiveProject(installation)


def open_project(page, live):
    live.sign_in(page.context)
    page.add_init_script(LISTEN)
    page.goto(live.url("settings/mixes/"))


def expect_heard(page, heard):
    page.wait_for_function("count => heard.length >= count", arg=len(heard))
    assert page.evaluate("heard") == heard


def test_a_page_misses_nothing_while_it_loads_or_while_the_server_restarts(page, live):
    def publish_before_the_script_runs(route):
        live.django("publish(project.pk, 'note', n=1)")
        route.continue_()

    page.route("**/assets/main-*.js", publish_before_the_script_runs, times=1)
    open_project(page, live)
    expect(page.locator("body")).to_have_attribute("data-live", "socket")
    expect_heard(page, [1])

    live.server.kill()
    expect(page.locator("body")).to_have_attribute("data-live", "offline")
    live.django("publish(project.pk, 'note', n=2)")
    live.server.start()
    expect(page.locator("body")).to_have_attribute("data-live", "socket")
    expect_heard(page, [1, 2, "resync"])


def test_a_page_polls_where_sockets_are_blocked(page, live):
    page.route_web_socket("**/ws/**", lambda socket: None)
    open_project(page, live)
    expect(page.locator("body")).to_have_attribute("data-live", "polling")
    live.django("publish(project.pk, 'note', n=3)")
    expect_heard(page, [3])
