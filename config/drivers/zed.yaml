# For zed_wrapper: images of half the size at 10 Hz.
/**:
  ros__parameters:
    general:
      pub_resolution: CUSTOM
      pub_downscale_factor: 2.0
      pub_frame_rate: 10.0
