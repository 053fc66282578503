"""The paper's decision tree from a stone's shares to its grade, fitted to a laboratory's own.

It is stored as plain JSON. Reading and applying one import nothing heavy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from workers.coating.film import NAMES, SURFACES
from workers.coating.learning.scoring import grade_figures
from workers.coating.scales import GRADES, Shares, default_grades
from workers.refusals import CannotAnalyse

# The paper's section 4.5.
MOST_DEPTH, FEWEST_IN_LEAF = 5, 7
MOST_FOLDS = 10


@dataclass(frozen=True)
class GradedStone:
    # Of bare, insufficient, thin and thick, adding up to 1.
    shares: Sequence[float]
    grade: float
    tray: str | int


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Leaf(Part):
    grade: float = Field(ge=2, le=5, multiple_of=0.5)
    # The stones that came here, and those of them that had this grade.
    stones: int
    agreeing: int


class Question(Part):
    """Whether the share of the class `film` is at most `limit`."""

    film: Literal[1, 2, 3, 4]
    limit: float
    yes: "Question | Leaf"
    no: "Question | Leaf"


class Check(Part):
    """Each tray was graded by a tree that had not seen it. `default_` is RoadQA's cut-offs."""

    trays: int
    accuracy_pct: float
    mae: float
    largest_deviation: float
    default_accuracy_pct: float
    default_mae: float
    default_largest_deviation: float


class GradeTree(Part):
    root: Question | Leaf
    stones: int
    # None where too few trays were graded to leave one out.
    check: Check | None = None

    def grade(self, shares: Sequence[float]) -> float:
        node = self.root
        while isinstance(node, Question):
            node = node.yes if shares[node.film - 1] <= node.limit else node.no
        return node.grade

    def grades(self, shares: Shares) -> list[float]:
        """A `GradeRule`."""
        return [self.grade(row) for row in shares.tolist()]

    def outline(self) -> list[tuple[int, str]]:
        """Each line of the tree in words, with its depth."""
        return list(_outline(self.root, 0))


def fit_tree(stones: Sequence[GradedStone]) -> GradeTree:
    if len(stones) < 2 * FEWEST_IN_LEAF:
        raise CannotAnalyse(
            "too_few_grades",
            f"A tree needs at least {2 * FEWEST_IN_LEAF} graded stones whose films are known, and "
            f"there are {len(stones)}. Confirm more trays that show film thickness.",
        )
    if odd := {stone.grade for stone in stones} - set(GRADES):
        raise CannotAnalyse("bad_grade", f"Grades are 2 to 5, in halves, and one is {min(odd):g}.")
    shares = np.array([stone.shares for stone in stones], float)
    grades = np.array([stone.grade for stone in stones], float)
    trays = np.unique([str(stone.tray) for stone in stones], return_inverse=True)[1]
    return GradeTree(
        root=_fitted(shares, grades), stones=len(stones), check=_check(shares, grades, trays)
    )


def _fitted(shares: Shares, grades: np.ndarray) -> Question | Leaf:
    from sklearn.tree import DecisionTreeClassifier

    classifier = DecisionTreeClassifier(
        max_depth=MOST_DEPTH, min_samples_leaf=FEWEST_IN_LEAF, random_state=0
    ).fit(shares, (2 * grades).astype(int))
    return _node(classifier.tree_, classifier.classes_ / 2, 0)


def _node(tree: Any, grades: np.ndarray, index: int) -> Question | Leaf:
    """A question whose two answers give one grade is dropped."""
    stones, votes = int(tree.n_node_samples[index]), tree.value[index, 0]
    leaf = Leaf(grade=grades[votes.argmax()], stones=stones, agreeing=round(votes.max() * stones))
    if tree.children_left[index] < 0:
        return leaf
    yes, no = (
        _node(tree, grades, side[index]) for side in (tree.children_left, tree.children_right)
    )
    if isinstance(yes, Leaf) and isinstance(no, Leaf) and yes.grade == no.grade:
        return leaf
    # Rounded as it is shown, so that the tree that is read is the tree that is used.
    asked = {"film": int(tree.feature[index]) + 1, "limit": round(tree.threshold[index], 3)}
    return Question(**asked, yes=yes, no=no)


def _check(shares: Shares, grades: np.ndarray, trays: np.ndarray) -> Check | None:
    if not trays.any():
        return None
    folds, given = trays % MOST_FOLDS, np.empty_like(grades)
    for fold in np.unique(folds):
        out = folds == fold
        given[out] = GradeTree(root=_fitted(shares[~out], grades[~out]), stones=0).grades(
            shares[out]
        )
    figures = {
        key.replace("grade_", prefix): value
        for prefix, answers in (("", given), ("default_", default_grades(shares)))
        for key, value in grade_figures((answers - grades).tolist()).items()
    }
    return Check(trays=int(trays.max()) + 1, **figures)


def _outline(node: Question | Leaf, depth: int) -> Iterator[tuple[int, str]]:
    if isinstance(node, Leaf):
        yield depth, f"Grade {node.grade:g} ({node.agreeing} of {node.stones} stones)"
        return
    name = NAMES[SURFACES[node.film - 1]].lower()
    for words, branch in (("at most", node.yes), ("over", node.no)):
        yield depth, f"If {name} is {words} {100 * node.limit:.1f} %"
        yield from _outline(branch, depth + 1)
