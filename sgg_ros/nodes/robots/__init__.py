"""The robots that a search drives through ROS: Nav2, the built-in simulator and Gazebo."""
