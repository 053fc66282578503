"""Which kind of recording a file is, from its first bytes."""

import re

from workers.contract import InputFile

HEAD_BYTES = 512
_SIGNATURES = {
    "wav": re.compile(rb"(RIFF|RF64|BW64)....WAVE", re.DOTALL),
    "flac": re.compile(rb"fLaC"),
    "ogg": re.compile(rb"OggS"),
    # Phone photos use the same container, under other brands.
    "m4a": re.compile(rb"....ftyp(M4[AB] |mp4[12]|iso[m2-9]|3gp\d|dash)", re.DOTALL),
    "mp3": re.compile(rb"ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2]"),
    "uff": re.compile(rb"(\xef\xbb\xbf)?\s*-1 *\r?\n +(58b?|15|18|82|151|164|1858|24\d\d)\s"),
}


def audio_kind(file: InputFile) -> str | None:
    return audio_kind_of(file.head(HEAD_BYTES))


def audio_kind_of(head: bytes) -> str | None:
    return next((kind for kind, start in _SIGNATURES.items() if start.match(head)), None)
