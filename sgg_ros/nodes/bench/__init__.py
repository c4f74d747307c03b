"""The ROS ends of `sgg-ros bench ros`."""
