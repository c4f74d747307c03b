# The topics between Gazebo and ROS, in ros_gz_bridge's format. bridge_node reads the same table.
- ros_topic_name: sim/cmd_vel
  gz_topic_name: /sgg_robot/cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

- ros_topic_name: sim/odom
  gz_topic_name: /sgg_robot/odom
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

- ros_topic_name: sim/gazebo/color
  gz_topic_name: /sgg_robot/camera/image
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS

- ros_topic_name: sim/gazebo/depth
  gz_topic_name: /sgg_robot/camera/depth_image
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS
