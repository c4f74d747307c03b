"""Turns launch arguments into processes. `ros2 launch` imports it, so it uses only the standard library."""
