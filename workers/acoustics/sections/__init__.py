"""Where the sound changes for reasons other than speed, and which sections sound alike."""
