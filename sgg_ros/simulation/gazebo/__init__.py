"""Gazebo in place of the built-in simulator: physics, another renderer, and worlds made by others."""
