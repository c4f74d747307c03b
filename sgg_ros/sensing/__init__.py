"""What the robot measures: frames, cameras, poses, maps and recordings."""
