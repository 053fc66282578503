"""What senders must know of photos before any is opened."""

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".heif")
MOST_IN_A_DROP = 1000
