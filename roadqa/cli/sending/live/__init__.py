"""`roadqa send --live`: a file, replayed as a device would have sent it."""
