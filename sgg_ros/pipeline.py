"""The stages wired together in one process."""

from collections.abc import Callable, Iterable

from sgg_ros.arrays import Floats
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.sensing.frame import Frame


def map_frames(
    frames: Iterable[tuple[Frame, Floats]], perceive: Callable[[Frame], LocalGraph], fusion: Fusion
) -> SceneGraph:
    """The global graph of frames, each with its `map_from_camera`."""
    for frame, map_from_camera in frames:
        fusion.update(View(perceive(frame), map_from_camera))
    return fusion.graph()
