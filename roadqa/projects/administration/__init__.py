"""Pages and API for a project itself: its settings, people and mixes."""
