# Copy this file and pass it as params_file:=FILE. The values shown are the defaults.
# `ros2 param list` and `ros2 param describe` give every parameter, with its range.
/**/sgg_node:
  ros__parameters:
    pairing_tolerance_s: 0.016
    perception:
      model: facebook/detr-resnet-50
      device: auto

/**/fusion_node:
  ros__parameters:
    map_frame: map

# With sim:=none. The camera's part of `robot` is measured. See docs/robots.md.
/**/planner_node:
  ros__parameters:
    base_frame: base_link
    robot:
      radius_m: 0.2
      speed_m_s: 0.5
    nav2:
      xy_tolerance_m: 0.25
      yaw_tolerance_rad: 0.25
    people:  # See docs/people.md.
      clearance_m: 0.8
      slowest_percent: 30.0

/**/sim_node:
  ros__parameters:
    seed: 0
    robot:
      camera_height_m: 1.2

/**/camera_node:
  ros__parameters:
    rate_hz: 5.0
    pairing_tolerance_s: 0.016  # the relay's
