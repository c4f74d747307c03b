"""What a simulated search leaves behind."""

from collections.abc import Sequence
from pathlib import Path

from sgg_ros.evaluation.episode import Episode
from sgg_ros.files import write_json
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.sensing.images import write_color
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.simulation.renderer import Renderer
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.views.photo import draw_local_graph
from sgg_ros.views.search_picture import draw_search

REPORT_FILES = _RESULT, _GRAPH, _PICTURE, _FIND = "result.json", "graph.json", "search.png", "found.png"


def summary(target: str, episode: Episode) -> dict[str, object]:
    result = episode.result
    return {
        "target": target,
        "outcome": result.outcome,
        "correct": episode.correct,
        "position": result.position,
        "confidence": result.confidence,
        "cost_s": episode.cost_s,
        "elapsed_s": result.elapsed_s,
        "path_m": result.path_m,
    }


def headline(target: str, episode: Episode) -> str:
    result = episode.result
    outcome = {"found": "found", "not_found": "not found", "timeout": "out of time"}[result.outcome]
    verdict = "" if result.outcome == "timeout" else ", which is " + ("right" if episode.correct else "wrong")
    return f"{target}: {outcome} after {result.elapsed_s:.0f} s and {result.path_m:.1f} m{verdict}"


def write_report(
    target: str, episode: Episode, simulator: Simulator, route: Sequence[Pose2D], out: Path
) -> None:
    result, belief = episode.result, episode.search.belief_map()
    write_json(summary(target, episode), out / _RESULT)
    save_graph(episode.graph, out / _GRAPH)
    picture = draw_search(
        headline(target, episode), simulator.map, belief, episode.graph, route, result.position
    )
    write_color(picture, out / _PICTURE)
    if result.find:
        # Images stop at perception, but the renderer draws the same frame again.
        view = result.find.best_view
        color, _ = Renderer(simulator.scene).render(view.graph.camera, view.map_from_camera)
        write_color(draw_local_graph(color, view.graph), out / _FIND)
    else:
        (out / _FIND).unlink(missing_ok=True)  # an earlier search's
