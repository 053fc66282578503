from types import SimpleNamespace

import pytest

from workers.learning.dataset import Example
from workers.learning.split import split_examples
from workers.refusals import Refusal


def examples(groups, each=3):
    return [
        Example(name=f"{g}-{n}", group=str(g), files={}, sources=[f"hash {g}-{n}"])
        for g in range(groups)
        for n in range(each)
    ]


def groups_of(part):
    return {example.group for example in part}


def having_seen(groups):
    return SimpleNamespace(has_seen=lambda example: example.group in groups)


def test_groups_are_parted_seven_to_one_to_two_and_never_divided():
    parts = vars(split_examples(examples(50))).values()
    assert [len(groups_of(part)) for part in parts] == [35, 5, 10]
    assert [len(part) for part in parts] == [105, 15, 30]


def test_examples_from_one_original_stay_together():
    copies = [each.model_copy(update={"group": f"copy {each.name}"}) for each in examples(20, 1)]
    split = split_examples(examples(20, 1) + copies)
    tested = {source for each in split.test for source in each.sources}
    assert len(tested) == 4
    assert not any(tested & set(each.sources) for each in split.training + split.validation)


def test_what_the_starting_model_learnt_from_is_never_the_test():
    split = split_examples(examples(10), having_seen({str(group) for group in range(9)}))
    assert groups_of(split.test) == {"9"}


@pytest.mark.parametrize(
    ("groups", "seen", "code"),
    [(2, set(), "too_few_groups"), (3, {"0", "1", "2"}, "nothing_unseen")],
)
def test_no_honest_test_means_no_training(groups, seen, code):
    with pytest.raises(Refusal) as refused:
        split_examples(examples(groups), having_seen(seen))
    assert refused.value.code == code
