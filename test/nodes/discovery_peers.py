"""`server` or `robot NAMESPACE`: a process beside the nodes, whose environment says how it discovers."""

import sys

import rclpy
from nodes.test_robots import stand_in
from sensor_msgs.msg import Image

rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
if sys.argv[1] == "server":
    node = rclpy.create_node("server")
else:
    robot = stand_in(type("Where", (), {"namespace": sys.argv[2]}))
    robot.node.create_publisher(Image, "other/rgb", 1)
    node = rclpy.create_node("sgg_node", namespace=sys.argv[2])  # whose work the stand-in does
sys.stdin.read()
