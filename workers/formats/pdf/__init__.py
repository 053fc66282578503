"""PDF reports. Text reaches typst as data and never as markup, so it stays text."""
