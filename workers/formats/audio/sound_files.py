"""WAV, FLAC, OGG and MP3, through libsndfile."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import soundfile

from workers.contract import InputFile, Notice
from workers.formats.audio.recording import BLOCK_FRAMES, Recording, damaged
from workers.formats.audio.riff import WaveFacts, wave_facts

UNKNOWN_LENGTH = 2**62
LONGEST_OGG_PAGE = 65_307
_LAST_OGG_PAGE = re.compile(rb"OggS\x00[\x04-\x07]")


def open_sound_file(file: InputFile, kind: str) -> Recording:
    try:
        info = soundfile.info(str(file.path))
    except soundfile.SoundFileError as error:
        raise damaged(file, "its header cannot be read") from error
    if info.frames >= UNKNOWN_LENGTH:
        raise damaged(file, "its end is missing")
    duration_s = info.frames / info.samplerate
    facts = wave_facts(file, info.samplerate, duration_s) if kind == "wav" else WaveFacts()
    is_cut_short = _lacks_last_page(file) if kind == "ogg" else facts.is_cut_short
    return Recording(
        file,
        format="RF64" if info.format == "RF64" else kind.upper(),
        rate_hz=info.samplerate,
        channels=info.channels,
        frames=info.frames,
        source=partial(_pieces, file),
        start=facts.start,
        full_scale=None if info.subtype in ("FLOAT", "DOUBLE") else 1.0,
        notices=(_cut_short(file, duration_s),) if is_cut_short else (),
    )


def _pieces(file: InputFile, first_frame: int) -> Iterator[np.ndarray]:
    try:
        with soundfile.SoundFile(file.path) as sound:
            sound.seek(first_frame)
            while len(piece := sound.read(BLOCK_FRAMES, "float32", always_2d=True)):
                yield piece
    except soundfile.SoundFileError as error:
        raise damaged(file, "its sound cannot be decoded to the end") from error


def _lacks_last_page(file: InputFile) -> bool:
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - LONGEST_OGG_PAGE))
        return not _LAST_OGG_PAGE.search(stream.read())


def _cut_short(file: InputFile, duration_s: float) -> Notice:
    return Notice(
        "audio_cut_short",
        f"{file.name} breaks off before its end, so only the {duration_s:,.1f} s that it "
        "holds were used. If the recorder has the rest, copy the file again.",
    )
