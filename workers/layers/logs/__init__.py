"""A robot's log, as its logger wrote it, turned into `Motion`. Start at `reading.read_log`."""
