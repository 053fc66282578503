"""Sound recordings of any length, read in blocks."""

from workers.formats.audio.reader import open_recording
from workers.formats.audio.recording import Recording
from workers.formats.audio.resampling import resampled

__all__ = ["Recording", "open_recording", "resampled"]
