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

/**/sim_node:
  ros__parameters:
    seed: 0
    robot:
      camera_height_m: 1.2

/**/camera_node:
  ros__parameters:
    rate_hz: 5.0
