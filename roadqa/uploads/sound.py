"""Recordings may hold speech, so viewers get their results and never their sound.

Whatever hands out an original or an artefact asks here. Name and first bytes decide, so a recording
is withheld before it is recognised, and also if it is refused.
"""

import re
from contextlib import suppress
from typing import IO

from django.core.exceptions import PermissionDenied

from roadqa.projects.access import Access
from roadqa.storage.files import Stored
from roadqa.uploads.models import Upload
from workers.formats import zips
from workers.formats.audio_kinds import HEAD_BYTES, audio_kind_of
from workers.formats.recordings import SOUND_SUFFIXES

# Also those that RoadQA cannot read, and films, which have a sound track.
SUFFIXES = (
    *SOUND_SUFFIXES,
    *(".bwf", ".rf64", ".w64", ".aif", ".aiff", ".caf", ".au", ".pcm", ".wv", ".ape", ".oga"),
    *(".opus", ".wma", ".amr", ".3gp", ".webm", ".mka", ".mkv", ".mp4", ".mov", ".avi", ".58b"),
)
UNREAD_SIGNS = re.compile(
    rb"FORM....AIF|RIF[FX]....(WAVE|AVI)|riff\x2e\x91|caff|\.snd|#!AMR|wvpk|\xff[\xf1\xf9]"
    rb"|\x30\x26\xb2\x75|\x1a\x45\xdf\xa3|....ftypqt",
    re.DOTALL,
)
# All that is sent to this method, but for its track, was meant as sound.
SOUND_METHOD = "drive"
TRACK_SUFFIXES = (".gpx", ".nmea", ".nma", ".csv")


def is_named_as_sound(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def holds_sound(upload: Upload) -> bool:
    if is_named_as_sound(upload.name) or _starts_as_sound(upload.file):
        return True
    sent = upload.project.submissions.filter(files__upload=upload)
    return any(
        is_named_as_sound(name)
        or (method == SOUND_METHOD and not name.lower().endswith(TRACK_SUFFIXES))
        for method, name in sent.values_list("method", "files__name")
    )


def may_have_original(access: Access, upload: Upload) -> bool:
    return access.can_record or not holds_sound(upload)


def may_have_artefact(access: Access, name: str) -> bool:
    return access.can_record or not is_named_as_sound(name)


def deny_sound_unless(is_allowed: bool) -> None:
    if not is_allowed:
        raise PermissionDenied(
            "A recording may hold speech, so only technicians and managers can have its sound."
        )


def _starts_as_sound(file: Stored) -> bool:
    with suppress(FileNotFoundError), file.open() as stream:
        head = stream.read(HEAD_BYTES)
        if head.startswith(zips.SIGNATURE):
            return _zips_sound(stream)
        return bool(UNREAD_SIGNS.match(head) or audio_kind_of(head))
    return False


def _zips_sound(stream: IO[bytes]) -> bool:
    """A phone's logger packs its microphone with the other sensors. Nothing is unpacked here."""
    names = zips.names_in(stream)
    # With no list of members, there is no telling what it holds.
    return names is None or any(map(is_named_as_sound, names))
