"""WAV, FLAC, OGG and MP3, through libsndfile."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import soundfile

from workers.contract import InputFile, Notice
from workers.formats.audio.recording import BLOCK_FRAMES, Recording, damaged
from workers.formats.audio.riff import WaveFacts, wave_facts

UNKNOWN_LENGTH = 2**62


def open_sound_file(file: InputFile, kind: str) -> Recording:
    try:
        info = soundfile.info(str(file.path))
    except soundfile.SoundFileError as error:
        raise damaged(file, "its header cannot be read") from error
    if info.frames >= UNKNOWN_LENGTH:
        raise damaged(file, "its end is missing")
    duration_s = info.frames / info.samplerate
    facts = wave_facts(file, info.samplerate, duration_s) if kind == "wav" else WaveFacts()
    return Recording(
        file,
        format="RF64" if info.format == "RF64" else kind.upper(),
        rate_hz=info.samplerate,
        channels=info.channels,
        frames=info.frames,
        source=partial(_pieces, file),
        start=facts.start,
        full_scale=None if info.subtype in ("FLOAT", "DOUBLE") else 1.0,
        notices=(_cut_short(file, duration_s),) if facts.is_cut_short else (),
    )


def _pieces(file: InputFile, first_frame: int) -> Iterator[np.ndarray]:
    try:
        with soundfile.SoundFile(file.path) as sound:
            sound.seek(first_frame)
            while len(piece := sound.read(BLOCK_FRAMES, "float32", always_2d=True)):
                yield piece
    except soundfile.SoundFileError as error:
        raise damaged(file, "its sound cannot be decoded to the end") from error


def _cut_short(file: InputFile, duration_s: float) -> Notice:
    return Notice(
        "audio_cut_short",
        f"{file.name} is shorter than its header says, so only the {duration_s:,.1f} s that it "
        "holds were used. If the recorder has the rest, copy the file again.",
    )
