"""`TRAIT`: a node that gets Ctrl-C at a bad moment, which it chooses itself."""

import itertools
import os
import signal
import sys
import time

signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})

from std_msgs.msg import String  # noqa: E402

from sgg_ros.nodes.runtime.endpoints import surviving  # noqa: E402
from sgg_ros.nodes.runtime.process import run  # noqa: E402


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


class Busy:
    def __init__(self, node):
        node.create_timer(0.1, self.work)

    def work(self):
        interrupt()
        time.sleep(2.5)
        print("worked")

    def close(self):
        print("saved")


class Starting:
    def __init__(self, node):
        interrupt()
        for number in itertools.count():
            node.create_publisher(String, f"topic{number}", 1)


class Late:
    def __init__(self, node):
        publisher, destroy = node.create_publisher(String, "late", 1), node.destroy_node

        def destroy_and_publish():
            destroy()
            with surviving(node, "a frame"):
                publisher.publish(String())
                print("published")
            print("survived", flush=True)

        node.destroy_node = destroy_and_publish
        node.create_timer(0.1, interrupt)


class Crashing:
    def __init__(self, node):
        node.create_timer(0.1, lambda: 1 / 0)


sys.modules[f"sgg_ros.nodes.{sys.argv[1]}"] = sys.modules[__name__]
run(sys.argv[1], {signal.SIGINT, signal.SIGTERM})
