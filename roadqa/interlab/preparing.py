"""The job that makes a contribution's records and images. Nobody else sees them yet."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from roadqa.coating.confirmed import ConfirmedResult
from roadqa.interlab.contributing import ORIGINAL
from roadqa.interlab.copying import entry_of, poolable_results, standing_of
from roadqa.interlab.lists import term_ids
from roadqa.interlab.models import Contribution, Provenance, Record, Term
from roadqa.interlab.repeats import drop_repeats, ever_shared
from roadqa.interlab.showing import KINDS
from roadqa.interlab.vocabulary import CONVENTIONS
from roadqa.jobs.context import JobContext
from roadqa.results.artefacts import artefact_file
from roadqa.results.bulk import insert_rows
from roadqa.uploads.hashes import save_with_hash
from workers.coating.pooling import archive, images, packing
from workers.coating.pooling.entries import Entry, Findings
from workers.coating.pooling.sheet import read_sheet
from workers.contract import InputFile, Progress
from workers.refusals import CannotRead, Refusal

COPIED = (
    *("additive_pct", "conditioning_h", "scale", "method", "basis", "model_version", "year"),
    *("coverage_pct", "grade"),
)
OWN = ("contribution", "key", "uid", "withdrawn", "credited_to", "has_images", "has_labels")


@dataclass
class Draft:
    contribution: Contribution
    findings: Findings = field(default_factory=Findings)
    # These three go by an entry's key.
    ids: dict[str, str] = field(default_factory=dict)
    has_labels: dict[str, bool] = field(default_factory=dict)
    provenances: dict[str, dict[str, Any]] = field(default_factory=dict)

    @cached_property
    def own_names(self) -> set[str]:
        """Crediting one of them through the other would tell whose code it is."""
        return {self.contribution.member.shown_as(is_named) for is_named in (True, False)}

    @cached_property
    def own_name(self) -> str:
        return self.contribution.member.shown_as(is_named=True)

    def id_of(self, key: str) -> str:
        """What bears the laboratory's name in another pool gets a new id under its code."""
        if key not in self.ids:
            entry, contribution = self.findings.entries[key], self.contribution
            is_telling = not contribution.is_named and _credit(entry) == self.own_name
            self.ids[key] = (not is_telling and entry.record) or secrets.token_hex(16)
        return self.ids[key]

    def keep_images(self, key: str, stripped: Mapping[str, bytes]) -> None:
        for name, content in stripped.items():
            save_with_hash(self.contribution.folder / self.id_of(key) / name, content)
        self.has_labels[key] = packing.LABELS in stripped


def prepare(context: JobContext) -> None:
    waiting = Contribution.objects.filter(
        pk=context.job.payload["id"], state=Contribution.State.PREPARING
    )
    if not (contribution := waiting.first()):
        return
    draft = Draft(contribution)
    try:
        (_read_file if contribution.file_name else _copy_results)(draft, context.progress)
    except Refusal as refusal:
        with context.commit():
            problem = refusal.message.replace("\0", "")
            waiting.update(state=Contribution.State.REFUSED, problem=problem)
    else:
        with context.commit():
            if waiting.select_for_update().first():
                store(draft)
    (contribution.folder / ORIGINAL).discard()


def store(draft: Draft) -> None:
    contribution, findings = draft.contribution, draft.findings
    consortium, entries = contribution.member.consortium, findings.entries
    terms = {
        kind: term_ids(consortium, kind, (getattr(entry, kind) for entry in entries.values()))
        for kind in KINDS
    }
    rows = (_row(draft, key, entry, terms) for key, entry in entries.items())
    insert_rows(Record, (*OWN, *KINDS, *COPIED), rows)
    if draft.provenances:
        Provenance.objects.bulk_create(
            Provenance(record_id=pk, consortium=consortium, **draft.provenances[key])
            for key, pk in contribution.records.values_list("key", "pk")
        )
    contribution.faults, contribution.fault_count = findings.faults, findings.fault_count
    contribution.notes, contribution.state = findings.notes, Contribution.State.PREVIEW
    drop_repeats(contribution)
    contribution.notes += _telling_sources(contribution)
    contribution.save()


def _credit(entry: Entry) -> str:
    return entry.laboratory.partition(" (through ")[0][:200]


def _row(draft: Draft, key: str, entry: Entry, terms: Mapping[str, Any]) -> list[Any]:
    credited_to = _credit(entry)
    if credited_to in draft.own_names:
        credited_to = ""
    return [
        *(draft.contribution.pk, key, draft.id_of(key), "", credited_to),
        *(key in draft.has_labels, draft.has_labels.get(key, False)),
        *(terms[kind][getattr(entry, kind)] for kind in KINDS),
        *(getattr(entry, name) for name in COPIED),
    ]


def _telling_sources(contribution: Contribution) -> list[str]:
    other = ever_shared(contribution.member).filter(
        contribution__is_named=not contribution.is_named
    )
    both = Term.objects.filter(pk__in=other.values("source"))
    if not (names := list(both.filter(pk__in=contribution.records.values("source"))[:5])):
        return []
    return [
        f"You would have results for {', '.join(map(str, names))} both by name and under your "
        "code. If few laboratories test that source, others may guess whose code it is."
    ]


def _read_file(draft: Draft, tick: Progress) -> None:
    contribution = draft.contribution
    file = InputFile((contribution.folder / ORIGINAL).local_path(), contribution.file_name)
    if not archive.is_archive(file):
        draft.findings = read_sheet(file, CONVENTIONS, contribution.defaults["procedure"], tick)
        return
    contribution.origin = Contribution.Origin.ARCHIVE
    is_sample = contribution.member.consortium.is_sample
    draft.findings = archive.read_archive(file, CONVENTIONS, tick, is_sample)
    if contribution.with_images:
        with archive.archived_images(file) as images_of:
            for number, key in enumerate(draft.findings.entries):
                tick(number / len(draft.findings.entries))
                if files := images_of(key):
                    _strip(draft, key, f"Record {key}", files)


def _copy_results(draft: Draft, tick: Progress) -> None:
    contribution = draft.contribution
    results = poolable_results(contribution.member.organisation.projects.all())
    chosen = [key for key in contribution.chosen if key in results]
    for number, key in enumerate(chosen):
        tick(number / len(chosen))
        _copy(draft, key, results[key])


def _copy(draft: Draft, key: str, result: ConfirmedResult) -> None:
    tray = result.test.tray
    reading = (tray.confirmed or tray.automatic) if result.files else None
    draft.findings.entries[key] = entry_of(result, draft.contribution)
    sources = reading.input_hashes if reading else []
    draft.provenances[key] = {"test": result.test, "sources": sources, **standing_of(result)}
    if not (reading and draft.contribution.with_images):
        return
    files = {name: file.read_bytes() for name, file in result.files.items()}
    # Labels are a person's: their strokes, or else the classes that they confirmed.
    if tray.strokes:
        files[packing.LABELS] = artefact_file(tray.project_id, tray.strokes).read_bytes()
    elif tray.confirmed:
        files[packing.LABELS] = files[packing.CLASSES]
    # What the reviewer left out may well be a tag.
    counted = [row["id"] for row in reading.stones if row["counted"]]
    _strip(draft, key, result.test.name, files, counted)


def _strip(
    draft: Draft, key: str, name: str, files: Mapping[str, bytes], counted: Any = ()
) -> None:
    try:
        draft.keep_images(key, images.stripped(files, counted))
    except CannotRead as refusal:
        raise CannotRead(refusal.code, f"{name}: {refusal.message}") from refusal
