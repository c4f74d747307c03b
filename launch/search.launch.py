"""Search the simulated apartment for a banana, or map and search with a real robot. See docs/ros.md."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from sgg_ros.nodes.launching.plan import ARGUMENTS, plan_launch


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    # The group keeps the defaults to itself, so that `start` sees only what the user gave.
    return LaunchDescription([GroupAction(declarations), OpaqueFunction(function=start)])


def start(context):
    plan = plan_launch(
        context.launch_configurations,
        Path(get_package_share_directory("sgg_ros")) / "config",
        os.environ,
        get_packages_with_prefixes(),
    )
    nodes = [
        Node(
            package=process.package,
            executable=process.executable,
            arguments=list(process.arguments),
            additional_env=process.environment,
            output="screen",
            on_exit=stop_on_bad_input,
            respawn=process.package != "rviz2",
            respawn_delay=2.0,
        )
        for process in plan.processes
    ]
    return [*(LogInfo(msg=note) for note in plan.notes), *nodes]


def stop_on_bad_input(event, context):
    # Otherwise the others would wait for that node for ever, and bury its one line in theirs.
    if event.returncode == 2 and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} refused its input")
    return None
