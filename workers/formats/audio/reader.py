"""Opening a recording of any supported kind, within the limits."""

from workers.contract import InputFile
from workers.formats.audio.recording import Recording, damaged
from workers.formats.audio.sound_files import open_sound_file
from workers.formats.audio.uff import open_uff
from workers.formats.audio_kinds import audio_kind
from workers.refusals import CannotRead

MIN_RATE_HZ, MAX_RATE_HZ = 4_000, 384_000
MAX_CHANNELS = 32
MAX_HOURS = 12
# The hardest-packed speech has about 60 samples a byte. Only digital silence packs tighter.
MAX_SAMPLES_PER_BYTE, HARMLESS_SAMPLES = 150, 30_000_000


def open_recording(file: InputFile) -> Recording:
    """Reads headers alone. Damage further in is refused when its block is reached."""
    recording = _opened(file)
    if not MIN_RATE_HZ <= recording.rate_hz <= MAX_RATE_HZ:
        raise CannotRead(
            "unusual_rate",
            f"{file.name} has {recording.rate_hz:,} samples a second. Record or export it at "
            f"{MIN_RATE_HZ:,} to {MAX_RATE_HZ:,}; 48,000 is usual.",
        )
    if recording.channels > MAX_CHANNELS or recording.duration_s > MAX_HOURS * 3600:
        raise CannotRead(
            "too_large",
            f"{file.name} has over {MAX_CHANNELS} channels or lasts over {MAX_HOURS} hours. "
            "Export the microphones' channels alone, or split it.",
        )
    most_samples = max(HARMLESS_SAMPLES, MAX_SAMPLES_PER_BYTE * file.path.stat().st_size)
    if recording.frames * recording.channels > most_samples:
        raise CannotRead(
            "too_large",
            f"{file.name} is far too small for the {recording.duration_s / 60:,.0f} minutes that "
            "it states, so it is nearly all silence or is cut short. Check that the microphone "
            "was on, and copy it again.",
        )
    if recording.frames < 1:
        raise damaged(file, "it holds no sound")
    return recording


def _opened(file: InputFile) -> Recording:
    kind = audio_kind(file)
    if kind is None:
        raise CannotRead(
            "not_audio",
            f"{file.name} is not a sound recording that can be read. Export it as WAV, FLAC, "
            "OGG, m4a or UFF58.",
        )
    if kind == "m4a":
        # FFmpeg is slow to load, and no other kind needs it.
        from workers.formats.audio.m4a import open_m4a

        return open_m4a(file)
    return open_uff(file) if kind == "uff" else open_sound_file(file, kind)
