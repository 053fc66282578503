"""Layer steps from physics: pitch, speed, the distance sensor and the rig's geometry."""
