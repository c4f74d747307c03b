"""`sgg-ros explore`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NoReturn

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

    from sgg_ros.evaluation.episode import run_episode
    from sgg_ros.graph.graph_file import save_graph
    from sgg_ros.graph.graph_output import GraphOutput
    from sgg_ros.perception import Perception
    from sgg_ros.progress import progress
    from sgg_ros.search import Step
    from sgg_ros.search.exploration import ANYTHING, ending, exploring
    from sgg_ros.simulation.looking import looking
    from sgg_ros.simulation.simulator import Simulator
    from sgg_ros.simulation.slam import SlamVehicle
    from sgg_ros.simulation.world import load_world

    with progress() as bars:
        task = bars.add_task("getting ready", total=None)
        simulator = Simulator(load_world(world), settings.robot, seed)
        model = Perception(settings.perception) if perception is DetectorChoice.model else None
        look = looking(model, simulator, seed, settings.perception)

        def show(step: Step) -> None:
            bars.update(task, description=f"exploring: {step.elapsed_s:.0f} s, {simulator.path_m:.1f} m")
            if step.failure:
                bars.console.print(f"{step.elapsed_s:5.1f} s  {step.failure}")

        settings = settings.model_copy(update={"search": exploring(settings.search)})
        vehicle = SlamVehicle(simulator) if no_map else None
        episode = run_episode(ANYTHING, simulator, look, settings, show, vehicle=vehicle)
    outcome, message = ending(episode.result)
    output, saved_to = GraphOutput(out), out
    if outcome == "explored":
        output.finish(episode.graph)
    elif outcome == "timeout":
        save_graph(episode.graph, saved_to := output.progress_path)
    is_saved = outcome != "failed"
    result, layers = episode.result, Counter(node.layer for node in episode.graph.nodes)
    counts = {f"{n}s": layers[n] for n in ("object", "surface", "room")}
    document = {
        "outcome": outcome,
        "message": message,
        "elapsed_s": result.elapsed_s,
        "path_m": result.path_m,
        "unseen": [asdict(spot) for spot in result.unseen],
        "failed_drives": result.failed_drives,
        "graph": str(saved_to) if is_saved else None,
    }
    saved = f"{saved_to}: " + ", ".join(f"{count} {name}" for name, count in counts.items())
    report(as_json, document | counts, [message, *[saved] * is_saved])
    raise typer.Exit(EXIT_STATUS.get(outcome, 1))


def _with_robot(name: Path, namespace: str, as_json: bool) -> NoReturn:
    from sgg_ros.cli.robot_search import goal_result

    # fusion_node would refuse it too, but only after the whole drive.
    if name.is_absolute() or ".." in name.parts or not name.name:
        raise InputError(f"--out: with --robot, give a name inside fusion_node's graph_folder, not {name}")
    result = goal_result("explore", {"name": str(name), "namespace": namespace})
    keys = "outcome", "message", "elapsed_s", "path_m", "unseen", "failed_drives", "graph"
    document = {key: result[key] for key in keys}
    report(as_json, document, [result["message"], *[f"graph: {result['graph']}"] * bool(result["graph"])])
    raise typer.Exit(EXIT_STATUS.get(result["outcome"], 1))
