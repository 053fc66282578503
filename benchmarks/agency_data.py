"""An installation as an agency might have it: the sample, a large project, and 500 people.

The large project is a simulated road of 100 km, with 2,500 laser runs of 2 km (500,000 values)
and 2,000 point tests. It has no lots, layers or photos, which the sample has.
"""

import json
from pathlib import Path

from tests.fixtures.server import Server

PEOPLE = 500
RUN_VALUES, POINT_TESTS = 500_000, 2000


def filled(server: Server) -> dict:
    """The projects' ids by name, a technician's token, and a session for each person."""
    facts = Path(server.data_dir.parent, "agency.json")
    if not facts.exists():
        server.command("sample").check_returncode()
        made = server.django("from benchmarks.agency_data import fill\nresult = fill()")
        facts.write_text(json.dumps(made))
    return json.loads(facts.read_text())


def fill() -> dict:
    from benchmarks import map_data
    from roadqa.accounts.tokens import issue_token
    from roadqa.projects.models import Project
    from tests.fixtures.people import signed_in

    sample = Project.objects.get()
    large = Project.objects.create(organisation=sample.organisation, name="Motorway")
    people = [add_person(number, [sample, large]) for number in range(PEOPLE)]
    map_data.add_sites(large, [map_data.LONG_SITE_M], 0.4)
    for tables in (map_data.short_runs(RUN_VALUES), map_data.point_tests(20 * POINT_TESTS)):
        map_data.record(large, people[0], next(tables))
    return {
        "projects": {"sample": sample.pk, "large": large.pk},
        "token": issue_token(people[0], "benchmark"),
        "sessions": [signed_in(person).session.session_key for person in people],
    }


def add_person(number: int, projects: list):
    from roadqa.accounts.models import Membership, User

    user = User.objects.create_user(f"person-{number}@example.org", None, name=f"Person {number}")
    Membership.objects.create(organisation=projects[0].organisation, user=user)
    for project in projects:
        project.roles.create(user=user, role=("technician", "viewer", "manager")[number % 3])
    return user
