"""How pendulum friction follows texture in one project, and the map layer that it gives."""
