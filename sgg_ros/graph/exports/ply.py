"""Export to PLY, as a coloured cloud of the objects' points and of dotted boxes and outlines."""

import json
from pathlib import Path

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.local_graph import NO_POINTS
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.wireframe import label_color, wires_m

_DOT_SPACING_M = 0.02  # along an edge; chosen
_MAX_DOTS_PER_WIRE = 500  # keeps the file small, whatever the size of a box
# Open3D's reader refuses a header line of over 1,023 bytes, and an escaped character takes up to 12.
_MAX_NAME_LENGTH = 80
# Open3D will not write a cloud of no points.
_EMPTY = b"ply\nformat ascii 1.0\nelement vertex 0\n%bend_header\n" % b"".join(
    b"property float %c\n" % axis for axis in b"xyz"
)


def write_ply(graph: SceneGraph, path: Path) -> None:
    if not graph.nodes:
        path.write_bytes(_EMPTY)
        return
    if unfit := [node.id for node in graph.nodes if abs(node.id) >= 2**31]:
        raise InputError(f"PLY cannot hold node {unfit[0]}: its ids have 32 bits")
    import open3d as o3d  # slow to load, and no other format needs it

    clouds_m = [np.vstack([graph.points_m.get(node.id, NO_POINTS), *_dots_m(node)]) for node in graph.nodes]
    counts = [len(cloud_m) for cloud_m in clouds_m]
    columns = {
        "positions": np.vstack(clouds_m).astype(np.float32),
        "colors": np.array([label_color(node.label) for node in graph.nodes], np.uint8).repeat(counts, 0),
        "node": np.array([[node.id] for node in graph.nodes]).astype(np.int32).repeat(counts, 0),
    }
    cloud = o3d.t.geometry.PointCloud({name: o3d.core.Tensor.from_numpy(v) for name, v in columns.items()})
    with o3d.utility.VerbosityContextManager(o3d.utility.VerbosityLevel.Error):
        if not o3d.t.io.write_point_cloud(path, cloud):
            raise OSError("Open3D could not write it")
    # PLY has no strings, so the labels go in comments.
    names = [json.dumps(f"{node.layer}: {node.label}"[:_MAX_NAME_LENGTH]) for node in graph.nodes]
    comments = "".join(f"comment node {n.id} {name}\n" for n, name in zip(graph.nodes, names, strict=True))
    path.write_bytes(path.read_bytes().replace(b"element vertex", f"{comments}element vertex".encode(), 1))


def _dots_m(node: Node) -> list[Floats]:
    wires = wires_m(node)
    dots = np.minimum(np.linalg.norm(wires[:, 1] - wires[:, 0], axis=1) / _DOT_SPACING_M, _MAX_DOTS_PER_WIRE)
    return [np.linspace(start, end, 2 + int(count)) for (start, end), count in zip(wires, dots, strict=True)]
