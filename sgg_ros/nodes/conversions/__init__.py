"""Conversions between the library's data and ROS messages."""
