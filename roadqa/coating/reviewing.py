"""Correcting a tray and confirming it. Nothing is published until it is confirmed."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.coating import maps
from roadqa.coating.models import Correction, Reading, Tray
from roadqa.coating.publishing import announce_tray, locked, publish_tray
from roadqa.coating.review import Review
from roadqa.jobs.queue import cancel, enqueue
from roadqa.results.records.facts import date_label
from workers.coating.corrections.acts import Act, Brush, stored_act
from workers.coating.spec import COVERAGE
from workers.contract import Basis
from workers.refusals import Refusal

# The hash of the map of strokes, by the reading's id and the acts that give it.
Strokes = dict[tuple[object, ...], str]

MOST_CORRECTIONS = 1000
PREVIEW_JOB = "coating_preview"
MISSES = {
    "split": "The line parts no stone. Draw it right across, from one edge to the other.",
    "outline": "The line holds no new stone. Draw it closely round one that has no outline.",
    "merge": "Choose at least two different stones to merge.",
    "brush": "The stroke touches no stone. Paint on a stone.",
}
COPIED = (
    *("method_version", "input_hashes", "model_hash"),
    *("settings", "inferred", "originals", "tree"),
)


def correct(tray: Tray, user: User, act: Act) -> None:
    """The maps are worked out before the lock is taken."""
    review = Review(tray)
    if len(review.history) >= MOST_CORRECTIONS:
        raise Refusal(
            "too_many",
            f"A tray takes {MOST_CORRECTIONS:,} corrections. Train a model on those made so far.",
        )
    if not review.maps_with(act).applied[-1]:
        raise Refusal("no_effect", MISSES.get(act.kind, "There is no stone at that point."))
    strokes = _strokes_after(review, act, [*review.acts, act])
    with transaction.atomic():
        tray = locked(tray)
        tray.corrections.filter(state=Correction.State.UNDONE).update(
            state=Correction.State.DROPPED
        )
        tray.corrections.create(act=act.model_dump(mode="json"), made_by=user)
        _changed(tray, act.kind, strokes)


def undo(tray: Tray) -> None:
    seen = Review(tray)
    strokes = _strokes_after(seen, seen.acts[-1], seen.acts[:-1]) if seen.acts else {}
    with transaction.atomic():
        review = Review(locked(tray))
        if not review.corrections:
            raise Refusal("nothing_to_undo", "There is no correction to undo.")
        _restate(review.tray, review.corrections[-1], Correction.State.UNDONE, strokes)


def redo(tray: Tray) -> None:
    seen = Review(tray)
    act = stored_act(seen.undone[0].act) if seen.undone else None
    strokes = _strokes_after(seen, act, [*seen.acts, act]) if act else {}
    with transaction.atomic():
        review = Review(locked(tray))
        if not review.undone:
            raise Refusal("nothing_to_redo", "There is no correction to redo.")
        _restate(review.tray, review.undone[0], Correction.State.APPLIED, strokes)


def confirm(tray: Tray, user: User, stamp: str) -> None:
    """`stamp` is that of the review as the person saw it, so nobody signs what they have not."""
    review = Review(tray)
    if review.figures.coverage is None:
        raise Refusal("nothing_counted", "Every stone is left out. Count one again, or retract.")
    reading = _confirmation(review, user)
    with transaction.atomic():
        now = Review(tray := locked(tray))
        if not stamp == review.stamp == now.stamp:
            raise Refusal(
                "changed_meanwhile",
                "The tray was corrected or read again meanwhile. Look it over, then confirm.",
            )
        if not now.is_confirmed:
            reading.save()
            tray.confirmed = reading
            tray.save(update_fields=["confirmed"])
            publish_tray(tray, user)


@transaction.atomic
def start_preview(tray: Tray, user: User) -> None:
    review = Review(tray := locked(tray))
    if not any(isinstance(act, Brush) and act.film for act in review.acts):
        raise Refusal("no_strokes", "Brush a few strokes first, on each kind of surface you see.")
    if tray.preview_job:
        cancel(tray.preview_job)
    label = f"Retraining on the strokes of {tray}"[:200]
    tray.preview_job = enqueue(PREVIEW_JOB, tray.project, {"tray": tray.pk}, label=label, user=user)
    tray.save(update_fields=["preview_job"])
    announce_tray(tray)


def adopt_preview(tray: Tray, user: User) -> None:
    if (act := Review(tray).preview) is None:
        raise Refusal("no_preview", "There is no preview to take. Retrain on your strokes first.")
    correct(tray, user, act)


def _restate(tray: Tray, correction: Correction, state: Correction.State, strokes: Strokes) -> None:
    correction.state = state
    correction.save(update_fields=["state"])
    _changed(tray, correction.act["kind"], strokes)


def _strokes_after(review: Review, changed: Act, acts: Sequence[Act]) -> Strokes:
    """Stored before the lock is taken, so that nobody waits for a slow bucket."""
    if not isinstance(changed, Brush):
        return {}
    return {(review.automatic.pk, *acts): _keep_strokes(review, acts)}


def _keep_strokes(review: Review, acts: Sequence[Act]) -> str:
    project_id = review.tray.project_id
    strokes = maps.corrected(project_id, review.automatic, acts).strokes
    return maps.keep_map(project_id, strokes) if np.any(strokes) else ""


def _changed(tray: Tray, kind: str, foreseen: Strokes) -> None:
    if kind == "brush":
        review = Review(tray)
        # Not foreseen if someone else has changed the tray meanwhile.
        strokes = foreseen.get((review.automatic.pk, *review.acts))
        tray.strokes = _keep_strokes(review, review.acts) if strokes is None else strokes
        tray.save(update_fields=["strokes"])
    announce_tray(tray)


def _confirmation(review: Review, user: User) -> Reading:
    automatic, values = review.automatic, review.figures.values()
    photo = automatic.artefacts[maps.PHOTO]
    signed = f"Confirmed by {user} on {date_label(timezone.localdate())}"
    note = f"{signed}. Corrections: {len(review.corrections) or 'none'}"
    return Reading(
        tray=review.tray,
        automatic=automatic,
        stamp=review.stamp,
        **{name: getattr(automatic, name) for name in COPIED},
        values=values,
        bases=dict.fromkeys(values, Basis.MEASURED.value),
        notes=automatic.notes | {COVERAGE.key: note},
        warnings=[each for each in automatic.warnings if each["code"] == "coverage_only"],
        stones=review.stone_rows(),
        artefacts=maps.keep_confirmed(review.tray.project_id, photo, review.maps, review.figures),
        made_by=user,
    )
