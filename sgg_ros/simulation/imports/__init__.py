"""Worlds from other formats."""

from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.sensing.map_file import map_image, read_map
from sgg_ros.simulation.imports.ros_map import on_world_grid, walled_world
from sgg_ros.simulation.imports.virtualhome import read_virtualhome
from sgg_ros.simulation.world import World

_MAPS = ".yaml", ".yml"


def files_of(source: Path) -> list[Path]:
    return [source, map_image(source)] if source.suffix.lower() in _MAPS else [source]


def import_world(path: Path) -> tuple[World, dict[str, int]]:
    """The world, and how many of the source's things were left out for each reason."""
    if path.suffix.lower() == ".json":
        return read_virtualhome(path)
    if path.suffix.lower() in _MAPS:
        return walled_world(on_world_grid(read_map(path), path), path), {}
    raise InputError(f"{path}: give a VirtualHome scene graph (.json) or a ROS map's YAML file (.yaml)")
