"""What a simulated search leaves behind."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from sgg_ros.evaluation.episode import Episode
from sgg_ros.files import check_output, replacing_together, write_json
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.sensing.images import write_color
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.geometry.renderer import Renderer
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.views.photo import draw_local_graph
from sgg_ros.views.search_picture import draw_search

_RESULT, _GRAPH, _PICTURE, _FIND = "result.json", "graph.json", "search.png", "found.png"
_GRAPH_BESIDE_MEMORY = "graph-after.json"


def graph_file(out: Path, memory: Path | None) -> Path:
    """Where the report's graph goes, so that the graph that the search started from is kept."""
    is_taken = memory and memory.resolve() == (out / _GRAPH).resolve()
    return out / (_GRAPH_BESIDE_MEMORY if is_taken else _GRAPH)


def check_report(out: Path, graph: Path, inputs: Sequence[Path | None]) -> None:
    for path in out / _RESULT, graph, out / _PICTURE, out / _FIND:
        check_output(path, inputs)


def summary(episode: Episode, graph: Path) -> dict[str, object]:
    result = episode.result
    return {
        "target": episode.search.target.text,
        "outcome": result.outcome,
        "message": headline(episode),
        "correct": episode.correct,
        "position": result.position,
        "confidence": result.confidence,
        "cost_s": episode.cost_s,
        "elapsed_s": result.elapsed_s,
        "path_m": result.path_m,
        "failed_drives": result.failed_drives,
        "collisions": episode.robot.navigation.collisions,
        "planner": episode.planner,
        "things": [
            {
                "text": answer.text,
                "found": bool(answer.find),
                "position": answer.position,
                "confidence": answer.confidence,
                "near_misses": [asdict(miss) for miss in answer.near_misses],
            }
            for answer in result.answers
        ],
        "unseen": [asdict(spot) for spot in result.unseen],
        "graph": str(graph),
    }


def headline(episode: Episode) -> str:
    result, target = episode.result, episode.search.target.title
    if result.outcome == "failed":
        return f"{target}: failed after {result.elapsed_s:.0f} s and {result.path_m:.1f} m: {result.message}"
    outcome = {"found": "found", "not_found": "not found", "timeout": "out of time"}[result.outcome]
    if result.outcome == "not_found" and any(answer.find for answer in result.answers):
        outcome = "not all found"
    is_judged = result.outcome != "timeout" and episode.correct is not None
    verdict = ", which is " + ("right" if episode.correct else "wrong") if is_judged else ""
    return f"{target}: {outcome} after {result.elapsed_s:.0f} s and {result.path_m:.1f} m{verdict}"


def write_report(
    episode: Episode, simulator: Simulator, route: Sequence[Pose2D], out: Path, graph: Path
) -> None:
    result, search = episode.result, episode.search
    picture = draw_search(
        headline(episode),
        episode.robot.map,
        search.belief_map(),
        episode.graph,
        route,
        result,
        search.target.polygon_m,
    )
    find = next((answer.find for answer in result.answers if answer.find), None)
    with replacing_together(out, dropping=[_FIND]) as drafts:
        write_json(summary(episode, graph), drafts / _RESULT)
        save_graph(episode.graph, drafts / graph.name)
        write_color(picture, drafts / _PICTURE)
        if find:
            # Images stop at perception, but the renderer draws the same frame again.
            view = find.best_view
            color, _ = Renderer(simulator.scene).render(view.graph.camera, view.map_from_camera)
            write_color(draw_local_graph(color, view.graph), drafts / _FIND)
