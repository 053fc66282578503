from roadqa.accounts.models import digest
from tests.access.rules import ANYONE, MANAGER, SIGNED_IN
from tests.access.world import SECRET, for_routes

RULES = [
    (MANAGER, MANAGER, "sharing share-link-revoke api-share-links api-share-link"),
    (ANYONE, ANYONE, "shared shared-data"),
    (SIGNED_IN, SIGNED_IN, "api-needs"),
]


def add(project, people, send):
    link = project.share_links.create(
        name=SECRET,
        secret_digest=digest("walked"),
        quantities=["mpd_mm"],
        created_by=people["manager"],
        expires_at="2100-01-01T00:00Z",
    )
    special = for_routes("share-link-revoke api-share-link", link_id=link.pk)
    return {}, special | for_routes("shared shared-data", secret="walked")
