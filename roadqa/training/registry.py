"""The methods that can be trained. Each method's own app adds it when Django starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from roadqa.projects.models import Project
from roadqa.storage.files import Stored
from workers.learning.dataset import Example
from workers.learning.learner import LearnerSpec


@dataclass(frozen=True)
class Candidate:
    """An example that could go into a data set.

    Of `example`: `name` is unique within the test and never changes; `group` names the specimen,
    uniquely across projects; `sources` are the hashes of the originals; `files` gives each role a
    plain file name, whose ending tells its kind. Freezing replaces name, group and paths by neutral
    ones, so that no card holds anything of a project. `tags` must hold nothing private.
    """

    example: Example
    # Role to the original or artefact, which lies in the store and never changes.
    files: dict[str, Stored]
    project_id: int
    test_id: int
    label: str


@dataclass(frozen=True)
class Trainable:
    learner: LearnerSpec
    label: str
    # Runs in the web process: a fixed number of queries, and no file opened. It gives examples
    # only from tests whose analysis is current, so never from retracted ones.
    candidates: Callable[[Sequence[Project]], Iterable[Candidate]]
    # A sentence on how to get examples, shown where there are too few.
    advice: str = ""
    # The name of the page where a model is validated, whose one argument is the project's id.
    validation_route: str = ""

    @property
    def method(self) -> str:
        return self.learner.method


TRAINABLES: dict[str, Trainable] = {}


def register_trainable(trainable: Trainable) -> None:
    TRAINABLES[trainable.method] = trainable
