"""`sgg-ros map`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, report


def map_recording(
    recording: Annotated[Path, typer.Argument(help="A folder of RGB-D frames with poses.")],
    out: Annotated[Path, typer.Option(help="The graph file to write.")],
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Build the global scene graph of a recording."""
    from sgg_ros.config import load_config
    from sgg_ros.files import check_output
    from sgg_ros.fusion import Fusion
    from sgg_ros.graph.graph_file import save_graph
    from sgg_ros.perception import Perception
    from sgg_ros.pipeline import map_frames
    from sgg_ros.progress import tracked
    from sgg_ros.sensing.rgbd_folder import RgbdFolder

    settings = load_config(config)
    frames = RgbdFolder(recording)
    check_output(out, [*frames.files(), config])
    has_floor = settings.fusion.has_floor and frames.level.has_floor
    fusion = Fusion(settings.fusion.model_copy(update={"has_floor": has_floor}))
    perception = Perception(settings.perception)
    graph = map_frames(tracked(frames, "mapping", len(frames)), perception.perceive, fusion)
    save_graph(graph, out)

    labels = Counter(node.label for node in graph.nodes)
    counts = {"frames": len(frames), "objects": len(graph.nodes), "relations": len(graph.relations)}
    report(
        as_json,
        counts | {"labels": labels, "map_from_recording": frames.level.map_from_world.tolist()},
        [
            f"{out}: " + ", ".join(f"{count} {name}" for name, count in counts.items()),
            *(f"  {count} {label}" for label, count in labels.most_common()),
        ],
    )
