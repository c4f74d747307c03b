"""`sgg-ros search`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sgg_ros.cli.ros_link import Namespace
from sgg_ros.cli.terminal import (
    EXIT_STATUS,
    AsJson,
    ConfigFile,
    DetectorChoice,
    Like,
    NoMap,
    StartSeed,
    WhichDetector,
    WorldFile,
    report,
    words_and_photos,
)
from sgg_ros.errors import InputError
from sgg_ros.graph.language.grammar import metres

if TYPE_CHECKING:
    from sgg_ros.config import Config
    from sgg_ros.graph.scene_graph import SceneGraph
    from sgg_ros.search import Result, Target

_UNSEEN_LISTED = 10  # places that are printed; result.json has all


def search(
    target: Annotated[
        list[str] | None,
        typer.Argument(help='What to find: banana, "red cup on a table", "cup and book", an enrolled name.'),
    ] = None,
    like: Like = None,
    world: WorldFile = None,
    seed: StartSeed = 0,
    perception: WhichDetector = DetectorChoice.model,
    planner: Annotated[
        str | None,
        typer.Option(
            help="graph, sarp, pouct, coverage, frontier, uniform, static, or PRIOR+SOLVER, "
            "where either may be your own module:Class. [default: search.planner]"
        ),
    ] = None,
    graph: Annotated[Path | None, typer.Option(help="A saved graph of this world to start from.")] = None,
    no_map: NoMap = False,
    within: Annotated[
        str, typer.Option(metavar="ROOM|POLYGON", help='Search only here: kitchen, or "0,0 4,0 4,3".')
    ] = "",
    robot: Annotated[
        bool, typer.Option("--robot", help="Send the goal to the running nodes. The robot will move.")
    ] = False,
    reject: Annotated[
        bool,
        typer.Option("--reject", help="With --robot: the last find is wrong, so go on with that search."),
    ] = False,
    namespace: Namespace = "",
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("out/search"),
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Search a simulated home, or with --robot a real one, for one thing or several."""
    text, photos = words_and_photos(target, like)
    if not (target or like or reject):
        raise InputError("say what to find, or show it with --like PHOTO")
    if robot:
        if world or seed or graph or no_map or config or perception is not DetectorChoice.model:
            raise InputError(
                "--robot takes no --world, --seed, --perception, --graph, --no-map or --config: "
                "the nodes have those"
            )
        from sgg_ros.cli.robot_search import search_with_robot

        goal = {"target": text, "within": within, "planner": planner or "", "reject": reject}
        search_with_robot({**goal, "namespace": namespace}, photos, out, as_json)
    if reject or namespace:
        raise InputError("--reject and --namespace need --robot")

    from sgg_ros.config import load_config
    from sgg_ros.graph.graph_file import load_graph
    from sgg_ros.search.registry import planner_named

    settings = load_config(config)
    if planner is not None:
        chosen = settings.search.model_copy(update={"planner": planner})
        settings = settings.model_copy(update={"search": chosen})
    planner_named(settings.search.planner)
    memory = load_graph(graph) if graph else None
    if memory and memory.frame_id != "map":
        raise InputError(f"{graph}: its frame is {memory.frame_id!r}, not the simulator's 'map'")
    wanted = _target(text, photos, within, memory, settings, perception, world)

    from sgg_ros.cli.simulated_search import simulate
    from sgg_ros.views.search_report import check_report, graph_file, headline, summary, write_report

    saved = graph_file(out, graph)
    check_report(out, saved, [world, config, graph, *photos, *settings.files()])
    episode = simulate(wanted, world, seed, perception is DetectorChoice.model, no_map, settings, memory)
    write_report(episode, out, saved)
    lines = [
        headline(episode),
        *_details(episode.result),
        *[f"graph: {saved}"] * bool(graph),
        f"report: {out}",
    ]
    report(as_json, summary(episode, saved), lines)
    raise typer.Exit(EXIT_STATUS.get(episode.result.outcome, 1))


def _target(
    text: str,
    photos: list[Path],
    within: str,
    memory: "SceneGraph | None",
    settings: "Config",
    perception: DetectorChoice,
    world: Path | None,
) -> "Target":
    from sgg_ros.fusion.rooms import read_room_names
    from sgg_ros.graph.enrolled import enrolled_things
    from sgg_ros.perception.detector_choice import Detectors
    from sgg_ros.search.target import Target
    from sgg_ros.search.target.region import confinement
    from sgg_ros.sensing.photos import read_photos
    from sgg_ros.simulation.world import load_world

    room, polygon_m = confinement(within)
    detectors = Detectors(settings.perception) if perception is DetectorChoice.model else None
    return Target.parse(
        text,
        detectors.labels if detectors else load_world(world).labels,
        memory,
        room,
        polygon_m,
        read_room_names(settings.fusion.room_names),
        photos=read_photos(photos),
        enrolled=enrolled_things(text),
        any_words=bool(detectors and detectors.takes_words),
        takes_photos=detectors is not None,
    )


def _details(result: "Result") -> Iterator[str]:
    for answer in result.answers:
        where = f"at {metres(answer.position)}" if answer.position else "not found"
        if len(result.answers) > 1:
            yield f"{answer.text}: {where}"
        elif answer.position:
            yield where
        yield from (f"  {miss}" for miss in answer.near_misses)
    if result.failed_drives:
        yield f"failed drives: {result.failed_drives}"
    if result.outcome == "not_found":
        yield f"confidence: {result.confidence:.2f}"
    if result.unseen:
        yield "could not see:"
        yield from (f"  {spot}" for spot in result.unseen[:_UNSEEN_LISTED])
    if (more := len(result.unseen) - _UNSEEN_LISTED) > 0:
        yield f"  and {more} more, in result.json"
