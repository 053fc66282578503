"""From a dropped file to its result: the tray, its questions, and the Files pages."""
