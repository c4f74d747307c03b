"""The ROS 2 shell: a file for each node, and what they share. Nothing else imports ROS."""
