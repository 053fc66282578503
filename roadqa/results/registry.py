"""The methods that the app offers. Each method's own app adds it when Django starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from roadqa.jobs.handlers import register_warm_up
from roadqa.projects.models import Project
from roadqa.results.findings import Analysed
from roadqa.results.models import OwnQuantity, Submission, Test
from roadqa.training.models import Validation
from roadqa.web.prepared import prepared
from workers.contract import InputFile, MethodSpec, Notice, Outcome, Quantity


def _no_settings(submission: Submission) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class Method:
    spec: MethodSpec
    # Writes an outcome, inside the job's transaction. Returns what the sender should know.
    store: Callable[[Submission, Analysed], list[Notice]]
    # The project's own settings, which the submission's override. May raise NeedsAnswer.
    project_settings: Callable[[Submission], dict[str, Any]] = _no_settings
    # Answers given about files like this one. Each is used only if this one asks the same.
    earlier_answers: Callable[[Submission], dict[str, Any]] = _no_settings
    # The settings that describe the instrument, and so can be saved as a rig.
    rig_settings: tuple[str, ...] = ()
    # The settings that had no bearing on a test with these values, and so are not its provenance.
    idle_settings: Callable[[dict[str, Any]], set[str]] = lambda values: set()
    # Shown in a test's panel, with `test` and `analysis`.
    evidence_template: str = ""
    # Shown for a finished submission in place of its tests, with `submission`.
    summary_template: str = ""
    # True where a submission that succeeded left nothing behind, so that sending it again reruns.
    left_nothing: Callable[[Submission], bool] = lambda submission: False
    # Changes an outcome in place before it is stored, if its model has a standing validation:
    # applies the correction, and raises to `validated` what lies within the evidence.
    apply_validation: Callable[[Submission, Outcome, Validation], None] = lambda *unused: None
    # It takes seconds however small its files, and so never goes on the quick queue.
    is_slow: bool = False
    # Runs in the worker before each analysis, outside any transaction.
    prepare: Callable[[Submission], None] = lambda submission: None
    # Runs after it, still outside any transaction: for files that `store` would read or write.
    before_storing: Callable[[Submission, Analysed], Any] = lambda *unused: None
    # Raises a Refusal where these retracted tests must not count again.
    check_reinstating: Callable[[Sequence[Test]], None] = lambda tests: None
    # Files of the project's that these settings name, and that are analysed with those sent.
    extra_files: Callable[[Submission, dict[str, Any]], list[InputFile]] = lambda *unused: []
    # Its PNG artefacts are data, such as masks, and not pictures for the command line.
    keeps_pictures: bool = False
    # A laboratory's test is complete without a place, so nobody is asked for one.
    is_off_road: bool = False
    # For a method that takes dropped photos, the dotted name of `(files, are_its_own)`. It gives
    # the positions in `files` of each group that makes one submission, and omits the rest.
    photo_sorter: str = ""


METHODS: dict[str, Method] = {}


def register(method: Method) -> None:
    METHODS[method.spec.name] = method
    if method.spec.learner is None:
        # A network's libraries cost seconds and much memory, so they wait for its first job.
        register_warm_up(method.spec.entry)
    register_warm_up(method.spec.recogniser)


def off_road_methods() -> list[str]:
    return [name for name, method in METHODS.items() if method.is_off_road]


def photo_sorters() -> dict[str, str]:
    return {name: method.photo_sorter for name, method in METHODS.items() if method.photo_sorter}


def built_in_quantities() -> dict[str, Quantity]:
    return {each.key: each for method in METHODS.values() for each in method.spec.quantities}


def quantities_of(project: Project) -> dict[str, Quantity]:
    own = _own_quantities.rows(project.organisation_id)
    return built_in_quantities() | {each.key: each.as_quantity() for each in own}


@prepared
def _own_quantities(organisation_id: int) -> QuerySet[OwnQuantity]:
    return OwnQuantity.objects.filter(organisation=organisation_id)
