"""The rules by which a search drives a real robot through Nav2. They need no ROS."""
