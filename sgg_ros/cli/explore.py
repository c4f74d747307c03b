"""`sgg-ros explore`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from sgg_ros.cli.ros_link import Namespace
from sgg_ros.cli.terminal import (
    EXIT_STATUS,
    AsJson,
    ConfigFile,
    DetectorChoice,
    NoMap,
    StartSeed,
    WhichDetector,
    WorldFile,
    report,
)
from sgg_ros.errors import InputError


def explore(
    out: Annotated[
        Path,
        typer.Option(help="The graph file to write; with --robot, a name in fusion_node's graph_folder."),
    ],
    world: WorldFile = None,
    seed: StartSeed = 0,
    perception: WhichDetector = DetectorChoice.model,
    no_map: NoMap = False,
    robot: Annotated[
        bool, typer.Option("--robot", help="Send the goal to the running nodes. The robot will move.")
    ] = False,
    namespace: Namespace = "",
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Look over a simulated home, or with --robot a real one, and save its graph."""
    if robot:
        if world or seed or config or no_map or perception is not DetectorChoice.model:
            raise InputError(
                "--robot takes no --world, --seed, --perception, --no-map or --config: the nodes have those"
            )
        _with_robot(out, namespace, as_json)
    if namespace:
        raise InputError("--namespace needs --robot")

    from sgg_ros.config import load_config
    from sgg_ros.files import check_output

    settings = load_config(config)
    check_output(out, [world, config, *settings.files()])

    from sgg_ros.cli.simulated_search import simulate
    from sgg_ros.graph.graph_file import save_graph
    from sgg_ros.graph.graph_output import GraphOutput
    from sgg_ros.search.exploration import ANYTHING, MOSTLY_SEEN, exploration_message

    episode = simulate(ANYTHING, world, seed, perception is DetectorChoice.model, no_map, settings)
    outcome, message = episode.result.outcome, exploration_message(episode.result)
    output, saved_to = GraphOutput(out), out
    if outcome == "explored":
        output.finish(episode.graph, "most places were not seen" * (episode.result.confidence < MOSTLY_SEEN))
    elif outcome == "timeout":
        save_graph(episode.graph, saved_to := output.progress_path)
    layers = Counter(node.layer for node in episode.graph.nodes)
    counts = {f"{layer}s": layers[layer] for layer in ("object", "surface", "room")}
    result = episode.result.to_json() | {
        "message": message,
        "graph": None if outcome == "failed" else str(saved_to),
    }
    _finish(result, f"{saved_to}: " + ", ".join(f"{n} {name}" for name, n in counts.items()), counts, as_json)


def _finish(result: dict[str, Any], saved: str, counts: dict[str, int], as_json: bool) -> NoReturn:
    keys = "outcome", "message", "elapsed_s", "path_m", "unseen", "failed_drives", "graph"
    lines = [result["message"], *[saved] * bool(result["graph"])]
    report(as_json, {key: result[key] for key in keys} | counts, lines)
    raise typer.Exit(EXIT_STATUS.get(result["outcome"], 1))


def _with_robot(name: Path, namespace: str, as_json: bool) -> NoReturn:
    from sgg_ros.cli.robot_search import goal_result

    # fusion_node would refuse it too, but only after the whole drive.
    if name.is_absolute() or ".." in name.parts or not name.name:
        raise InputError(f"--out: with --robot, give a name inside fusion_node's graph_folder, not {name}")
    result = goal_result("explore", {"name": str(name), "namespace": namespace})
    _finish(result, f"graph: {result['graph']}", {}, as_json)
