# For camera:=turtlebot4. Colour and depth come from separate sensors, up to half a frame apart at 10 Hz.
/**/sgg_node:
  ros__parameters:
    pairing_tolerance_s: 0.05

# With relay:=true, the relay does the pairing.
/**/camera_node:
  ros__parameters:
    pairing_tolerance_s: 0.05

# As in turtlebot4_navigation's nav2.yaml.
/**/planner_node:
  ros__parameters:
    robot:
      radius_m: 0.175
      speed_m_s: 0.26
      turn_rad_s: 1.0
