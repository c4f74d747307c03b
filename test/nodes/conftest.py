"""These tests run only under `make test-ros`, on a network of their own, against the installed package."""

import itertools
import os

import pytest

collect_ignore_glob = [] if os.environ.get("SGG_ROS_ISOLATED") else ["*"]

_numbers = itertools.count()


@pytest.fixture(scope="session")
def ros_context():
    import rclpy

    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


def _system(ros_context, tmp_path_factory):
    from nodes.system import System

    system = System(f"test{next(_numbers)}", tmp_path_factory.mktemp("system"))
    yield system
    system.close()


system = pytest.fixture(_system, name="system")
shared_system = pytest.fixture(_system, name="shared_system", scope="module")
