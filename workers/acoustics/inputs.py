"""Sorting a drive's files, and choosing the channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workers.acoustics.calibration import tone_of
from workers.acoustics.flags import SILENT_SWING
from workers.acoustics.recognition import pair_with_tracks
from workers.acoustics.spec import DriveSettings
from workers.contract import InputFile
from workers.formats.audio import Recording, open_recording
from workers.formats.audio_kinds import audio_kind
from workers.formats.tracks import Track, looks_like_track, read_track
from workers.refusals import CannotAnalyse, CannotRead

SHORTEST_S = 0.1
LOOK_AHEAD_S = 30


@dataclass(frozen=True)
class Inputs:
    """`channel` counts from 0."""

    recording: Recording
    channel: int
    track: Track | None
    calibrator: Recording | None


def read_inputs(files: Sequence[InputFile], settings: DriveSettings) -> Inputs:
    sounds = [file for file in files if audio_kind(file)] or [_meant_as_sound(files)]
    others = [file for file in files if file not in sounds]
    if len(others) > 1 and (pairs := pair_with_tracks([sounds[0], *others])) and pairs[0][1]:
        # A drop sends every spare track in the folder, since it cannot tell their times.
        others = [pairs[0][1]]
    if len(others) > 1 or len(sounds) > (2 if settings.calibrator_db else 1):
        raise CannotRead(
            "one_drive_only",
            "A drive is one recording and at most one track. Send each drive alone. If a second "
            "recording is a calibrator's tone, give the calibrator's level.",
        )
    recording, calibrator = _drive_and_tone([open_recording(file) for file in sounds], settings)
    if recording.duration_s < SHORTEST_S:
        raise CannotAnalyse(
            "too_short",
            f"{recording.file.name} lasts under {SHORTEST_S} s, which is too short for a level. "
            "Check that the whole recording was copied.",
        )
    track = read_track(others[0]) if others else None
    return Inputs(recording, channel_of(recording, settings), track, calibrator)


def _meant_as_sound(files: Sequence[InputFile]) -> InputFile:
    if file := next((file for file in files if not looks_like_track(file)), None):
        return file
    raise CannotRead(
        "no_recording", "There is a GPS track but no sound. Send the recording together with it."
    )


def _drive_and_tone(
    recordings: list[Recording], settings: DriveSettings
) -> tuple[Recording, Recording | None]:
    if not settings.calibrator_db:
        return recordings[0], None
    if len(recordings) == 1:
        raise CannotRead(
            "no_calibrator",
            "A calibrator's level was given without the recording of its tone. Send that with "
            "the drive, or give the pascals at full scale instead.",
        )
    shorter, longer = sorted(recordings, key=lambda recording: recording.duration_s)
    is_tone = any(tone_of(shorter, channel) for channel in range(shorter.channels))
    return (longer, shorter) if is_tone or not tone_of(longer, 0) else (shorter, longer)


def channel_of(recording: Recording, settings: DriveSettings) -> int:
    if settings.channel is None:
        return _first_with_sound(recording)
    if settings.channel > recording.channels:
        raise CannotAnalyse(
            "no_such_channel",
            f"{recording.file.name} has {recording.channels} channel(s), so there is no channel "
            f"{settings.channel}. Channels are counted from 1.",
            {"channel": recording.channels},
        )
    return settings.channel - 1


def _first_with_sound(recording: Recording) -> int:
    """Microphones come before an analyser's other sensors."""
    every = range(recording.channels)
    choices = [channel for channel in every if recording.pa_per_unit(channel)] or list(every)
    heard = np.zeros(recording.channels, bool)
    for block in recording.blocks(end_s=LOOK_AHEAD_S) if len(choices) > 1 else ():
        heard |= [np.ptp(samples) > SILENT_SWING for samples in block.T]
        if heard[choices[0]]:
            break
    return next((channel for channel in choices if heard[channel]), choices[0])
