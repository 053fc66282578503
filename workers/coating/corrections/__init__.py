"""What people change in a tray's maps, and replaying it. Light enough for the web process."""
