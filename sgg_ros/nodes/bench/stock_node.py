"""`MODEL HEIGHT WIDTH`: the stock detector in a plain node, with the queue that serves it best."""

import sys

import rclpy
from sensor_msgs.msg import Image

from sgg_ros.evaluation.bench.stock import StockDetector
from sgg_ros.msg import LocalSceneGraph
from sgg_ros.nodes import topics
from sgg_ros.sensing.image_decoding import color_from_msg

if __name__ == "__main__":
    detector = StockDetector(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    rclpy.init()
    node = rclpy.create_node("stock")
    graphs = node.create_publisher(LocalSceneGraph, topics.LOCAL_GRAPH, 1)

    def detect(image: Image) -> None:
        detector.detect(color_from_msg(image))
        graphs.publish(LocalSceneGraph(header=image.header))

    node.create_subscription(Image, topics.COLOR, detect, 1)
    rclpy.spin(node)
