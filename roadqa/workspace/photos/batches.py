"""A batch of photos as its page and the tray show it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from roadqa.jobs.models import Job
from roadqa.specimens.photos.models import Photo, PhotoDrop
from roadqa.specimens.photos.sets import photos_in_sets_of
from roadqa.workspace.intake.cards import Card, cards_of

STOPPED = (Job.State.FAILED, Job.State.NEEDS_ANSWER)
# Up to this many sets each get their card in the tray. Of more, only those that need someone.
FEW = 3


@dataclass
class Batch:
    drop: PhotoDrop

    @property
    def is_sorting(self) -> bool:
        return self.drop.job is not None and self.drop.job.is_active

    @property
    def is_sorted(self) -> bool:
        return self.drop.state == Job.State.SUCCEEDED

    @cached_property
    def photo_count(self) -> int:
        return self.drop.photos.count()

    @cached_property
    def photos(self) -> list[Photo]:
        return list(photos_in_sets_of(self.drop).defer("summary")) if self.is_sorted else []

    @cached_property
    def cards(self) -> list[Card]:
        chosen = {photo.submission_id for photo in self.photos if photo.submission_id}
        return cards_of(self.drop.project, list(chosen))

    @property
    def sets(self) -> list[tuple[Card, list[Photo]]]:
        """In the order taken."""
        cards, members = {card.submission.pk: card for card in self.cards}, defaultdict(list)
        for photo in self.photos:
            members[photo.submission_id or 0].append(photo)
        return [(cards[pk], photos) for pk, photos in members.items() if pk in cards]

    @property
    def unreadable(self) -> list[Photo]:
        return [photo for photo in self.photos if photo.problem]

    @property
    def left_out(self) -> list[Photo]:
        return [it for it in self.photos if it.submission_id is None and not it.problem]

    @cached_property
    def counts(self) -> dict[str, int]:
        methods = Counter(card.submission.method for card in self.cards)
        return {
            "sets": methods["photoset"],
            "lone": methods["photo"],
            "trays": methods["coating"],
            "all": len(self.cards),
            "active": sum(card.job.is_active for card in self.cards),
            "ended": sum(not card.job.is_active for card in self.cards),
            "done": sum(card.is_done and card.tally.count > 0 for card in self.cards),
            "unplaced": sum(
                card.tally.unplaced for card in self.cards if card.submission.method != "coating"
            ),
            "attention": len(self.needing_attention) + len(self.unreadable),
        }

    @property
    def needing_attention(self) -> list[Card]:
        return [card for card in self.cards if card.job.state in STOPPED]

    @property
    def cards_in_tray(self) -> list[Card]:
        return self.cards if len(self.cards) <= FEW else self.needing_attention

    @property
    def is_active(self) -> bool:
        return self.is_sorting or self.counts["active"] > 0

    @property
    def first_placed(self) -> int | None:
        return next(filter(None, (card.tally.first_placed for card in self.cards)), None)
