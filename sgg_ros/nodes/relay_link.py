"""Fast DDS's settings for the two ends of the relay. Like the launch plan, this needs no ROS."""

from pathlib import Path

from sgg_ros.nodes import camera_launch


def relay_profile(executable: str) -> Path:
    """camera_node also hears the driver, which takes a large buffer if the kernel allows one."""
    is_receiver = executable == "camera_node" and camera_launch.receiver_profile()
    return Path(__file__).with_name("relay_receiver.xml" if is_receiver else "relay_link.xml")
