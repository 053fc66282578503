"""Layer surveys: from a robot's log to the steps between layers, and on to progress."""
