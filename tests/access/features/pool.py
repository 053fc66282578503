import io

from roadqa.accounts.models import Organisation
from roadqa.interlab import contributing, membership
from roadqa.interlab.access import Seat
from roadqa.interlab.models import Consortium, Contribution
from tests.access.rules import MEMBER, NOBODY, SIGNED_IN
from tests.access.world import SECRET, for_routes
from tests.fixtures.jobs import run_waiting_jobs
from tests.interlab.pooling import HEADER, rows

LABORATORY = MEMBER - {"administrator"}
COORDINATOR = {"owner"}
RULES = [
    (SIGNED_IN, SIGNED_IN, "consortia consortium-join api-consortia api-consortium-join"),
    (LABORATORY, COORDINATOR, "pool pool-export pool-lists pool-models pool-contributions"),
    (LABORATORY, COORDINATOR, "consortium-members api-consortium api-consortium-members"),
    (LABORATORY, COORDINATOR, "api-pool-records api-pool-export api-pool-image api-pool-matrix"),
    (LABORATORY, COORDINATOR, "api-pool-distribution api-pool-effects api-pool-list"),
    (LABORATORY, COORDINATOR, "api-pool-merge api-pool-models api-consortium-member"),
    (LABORATORY, COORDINATOR, "api-consortium-link"),
    (LABORATORY, LABORATORY, "pool-choose pool-import pool-model-take api-pool-model-take"),
    (LABORATORY, LABORATORY, "api-pool-offers api-pool-imports api-pool-contributions"),
    (COORDINATOR, COORDINATOR, "consortium-link consortium-link-revoke api-consortium-links"),
    (COORDINATOR, COORDINATOR, "consortium-standing consortium-remove pool-contribution"),
    # The owner made the contribution, so no colleague finds it.
    (COORDINATOR, COORDINATOR, "api-pool-contribution api-pool-preview"),
    (COORDINATOR, COORDINATOR, "api-pool-share api-pool-withdraw"),
    # Nobody has left.
    (NOBODY, NOBODY, "pool-left-behind api-pool-left-behind"),
]


def add(project, people, send):
    consortium = Consortium.objects.create(name=SECRET, sample_project=project)
    seat = Seat(people["owner"], membership.admit(consortium, project.organisation, True))
    other = membership.admit(consortium, Organisation.objects.create(name=f"{SECRET} laboratory"))
    link = consortium.links.create(
        made_by=seat.user, secret_digest="0", expires_at="2100-01-01T00:00Z"
    )
    content = io.BytesIO((HEADER + rows(60, aggregate=SECRET)).encode())
    contribution = contributing.preview_file(seat, f"{SECRET}.csv", content, is_named=True)
    run_waiting_jobs()
    contribution.records.update(has_images=True)
    Contribution.objects.update(state="shared")
    record = contribution.records.get().uid
    for name in ("photo.jpg", "thumbnail.jpg"):
        (contribution.folder / record / name).write_bytes(SECRET.encode())
    consortium.shared_models.create(number=1)

    public = membership.found_consortium(seat.user, project.organisation, "Open to invitation")
    _, secret = membership.make_link(Seat(seat.user, public))
    ids = {"member_id": other.pk, "link_id": link.pk, "uid": contribution.uid, "record": record}
    ids |= {"ending": "csv", "name": "photo.jpg", "kind": "aggregate", "number": 1}
    names = " ".join(names for _, _, names in RULES)
    return {}, for_routes(names, consortium_id=consortium.pk, secret=secret, **ids)
