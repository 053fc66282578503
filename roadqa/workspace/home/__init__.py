"""Where signing in leads: all of a person's projects, and what waits for them there."""
