"""The stages wired together in one process."""

import time
from collections.abc import Callable, Iterable

from sgg_ros.arrays import Floats
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.view import View
from sgg_ros.sensing.frame import Frame

SAVE_EVERY_S = 30.0


def map_frames(
    frames: Iterable[tuple[Frame, Floats]],
    perceive: Callable[[Frame], LocalGraph],
    fusion: Fusion,
    save: Callable[[SceneGraph], None] = lambda graph: None,
    map_from_odom: Callable[[Frame], Floats | None] = lambda frame: None,
) -> SceneGraph:
    """The global graph of frames, each with its `map_from_camera`. It is saved on the way, and on Ctrl-C."""
    saved_s = time.monotonic()
    try:
        for frame, map_from_camera in frames:
            fusion.update(View(perceive(frame), map_from_camera, map_from_odom(frame)))
            if time.monotonic() - saved_s > SAVE_EVERY_S:
                save(fusion.graph())
                saved_s = time.monotonic()
    except KeyboardInterrupt:
        if fusion.graph().objects:  # an empty graph is no reason to replace an earlier file
            save(fusion.graph())
        raise
    save(fusion.graph())
    return fusion.graph()
