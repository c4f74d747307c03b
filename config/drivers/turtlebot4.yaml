# For the TurtleBot 4's camera, in place of turtlebot4_bringup's oakd_pro.yaml or oakd_lite.yaml, which have
# depth off and publish only a preview. Colour and aligned depth, 640x360 at 10 Hz.
/oakd:
  ros__parameters:
    camera:
      i_pipeline_type: RGBD
      i_nn_type: none
      i_enable_imu: false
    rgb:
      i_publish_topic: true
      i_fps: 10.0
      i_resolution: 1080P
      i_set_isp_scale: true
      i_isp_num: 1
      i_isp_den: 3
      i_width: 640
      i_height: 360
    left:
      i_fps: 10.0
    right:
      i_fps: 10.0
    stereo:
      i_align_depth: true
      i_subpixel: true
