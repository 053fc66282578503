from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.acoustics.classifier.holding_out import split_drives
from workers.acoustics.classifier.labels import Labels, Stretch, drive_example, labels_of
from workers.refusals import Refusal


def drive(name, *sections, tyre="", source=None):
    stretches, at_s = [], 0
    for surface, seconds in sections:
        stretches.append(Stretch(start_s=at_s, end_s=at_s + seconds, surface=surface))
        at_s += seconds
    labels = Labels(stretches=stretches, tyre=tyre)
    return drive_example(name, name, "audio.wav", [source or name], labels)


def spans(examples):
    return [
        (each.name, stretch.surface, stretch.start_s, stretch.end_s)
        for each in examples
        for stretch in labels_of(each).stretches
    ]


def test_with_enough_drives_whole_ones_are_left_out():
    drives = [drive(str(number), ("a", 30), ("b", 30)) for number in range(5)]
    split = split_drives(drives, False)
    [tested] = split.test
    assert spans([tested]) == [(tested.name, "a", 0, 30), (tested.name, "b", 30, 60)]
    assert tested.name not in {each.name for each in split.training + split.validation}


def test_in_one_drive_whole_sections_are_left_out_where_a_class_has_several():
    split = split_drives([drive("one", *[("a", 20), ("b", 10)] * 4)], False)
    assert sorted(spans(split.test)) == [("one", "a", 90, 110), ("one", "b", 110, 120)]
    assert max(end_s for *_, end_s in spans(split.training + split.validation)) == 89


def test_a_class_with_one_section_gives_up_its_end():
    split = split_drives([drive("one", ("a", 25), ("a", 25), ("b", 50))], False)
    assert spans(split.test) == [("one", "a", 40, 50), ("one", "b", 90, 100)]


def test_a_class_on_one_drive_alone_is_still_learnt():
    drives = [drive(str(n), ("a", 30), ("b", 30)) for n in range(5)] + [drive("rare", ("c", 20))]
    split = split_drives(drives, False)
    for part in (split.training, split.test):
        assert {surface for _, surface, *_ in spans(part)} == {"a", "b", "c"}


def test_each_tyre_is_on_both_sides_when_tyres_are_classes():
    drives = [drive(tyre, ("a", 30), ("b", 30), tyre=tyre) for tyre in "xyz"]
    assert {each.name for each in split_drives(drives, True).test} == set("xyz")
    assert len(split_drives(drives, False).test) == 1


def test_what_the_starting_model_learnt_tests_nothing():
    drives = [drive(name, ("a", 30), ("b", 30)) for name in ("old", "new")]
    start = SimpleNamespace(has_seen=lambda example: example.name == "old")
    assert {each.name for each in split_drives(drives, False, start).test} == {"new"}
    with pytest.raises(Refusal, match="every one of these drives"):
        split_drives(drives[:1], False, start)


sections = st.lists(st.tuples(st.sampled_from("abc"), st.floats(4, 90)), min_size=1, max_size=6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(sections, st.booleans()), max_size=5))
def test_no_tested_sound_is_within_a_second_of_learnt_sound(layouts):
    drives = [drive("first", ("a", 9), ("b", 9), ("c", 9))]
    for number, (layout, is_sent_twice) in enumerate(layouts):
        names = [f"{number}", f"{number} again"][: 1 + is_sent_twice]
        drives += [drive(name, *layout, source=names[0]) for name in names]
    split = split_drives(drives, False)
    for name, _, start_s, end_s in spans(split.test):
        for other, _, from_s, to_s in spans(split.training + split.validation):
            if name.split()[0] == other.split()[0]:
                assert max(from_s - end_s, start_s - to_s) > 0.999
    for part in (split.training, split.test):
        assert len(Counter(surface for _, surface, *_ in spans(part))) == 3


@pytest.mark.parametrize(
    ("layout", "code"),
    [
        ([("a", 60)], "too_few_classes"),
        ([("a", 60), ("b", 3)], "too_little_sound"),
        ([("a", 60), ("Unknown", 60)], "reserved_class"),
        ([(str(number), 5) for number in range(61)], "too_many_classes"),
    ],
)
def test_labels_that_cannot_train_are_refused(layout, code):
    with pytest.raises(Refusal) as caught:
        split_drives([drive("one", *layout)], False)
    assert caught.value.code == code


@pytest.mark.parametrize(
    "stretches",
    [
        '{"start_s": 5, "end_s": 2, "surface": "a"}',
        '{"start_s": 0, "end_s": 9, "surface": "a"}, {"start_s": 8, "end_s": 19, "surface": "b"}',
        "cut short",
    ],
)
def test_faulty_labels_are_refused_by_name(stretches):
    facts = {"labels": f'{{"stretches": [{stretches}]}}'}
    with pytest.raises(Refusal, match="labels of one"):
        split_drives([drive("one").model_copy(update={"facts": facts})], False)
