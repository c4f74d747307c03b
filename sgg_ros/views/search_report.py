"""The report folder of a simulated search: its result, its graph and two pictures."""

from collections.abc import Sequence
from pathlib import Path

from sgg_ros.files import check_output, replacing_together, write_json
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.sensing.images import write_color
from sgg_ros.simulation.episode import Episode
from sgg_ros.simulation.geometry.renderer import Renderer
from sgg_ros.views.photo import draw_local_graph
from sgg_ros.views.search_picture import draw_search

_RESULT = "result.json"
_GRAPH = "graph.json"
_PICTURE = "search.png"
_FIND = "found.png"
_GRAPH_BESIDE_MEMORY = "graph-after.json"


def graph_file(out: Path, memory: Path | None) -> Path:
    """Where the report's graph goes, so that the graph that the search started from is kept."""
    is_taken = memory and memory.resolve() == (out / _GRAPH).resolve()
    return out / (_GRAPH_BESIDE_MEMORY if is_taken else _GRAPH)


def check_report(out: Path, graph: Path, inputs: Sequence[Path | None]) -> None:
    for path in out / _RESULT, graph, out / _PICTURE, out / _FIND:
        check_output(path, inputs)


def summary(episode: Episode, graph: Path) -> dict[str, object]:
    return episode.result.to_json() | {
        "target": episode.search.target.text,
        "message": headline(episode),
        "correct": episode.correct,
        "cost_s": episode.cost_s,
        "collisions": episode.robot.navigation.collisions,
        "planner": episode.search.settings.planner,
        "graph": str(graph),
    }


def headline(episode: Episode) -> str:
    result, target = episode.result, episode.search.target.title
    if result.outcome == "failed":
        return f"{target}: failed {result.effort}: {result.message}"
    outcome = {"found": "found", "not_found": "not found", "timeout": "out of time"}[result.outcome]
    if result.outcome == "not_found" and any(answer.find for answer in result.answers):
        outcome = "not all found"
    is_judged = result.outcome != "timeout" and episode.correct is not None
    verdict = ", which is " + ("right" if episode.correct else "wrong") if is_judged else ""
    return f"{target}: {outcome} {result.effort}{verdict}"


def write_report(episode: Episode, out: Path, graph: Path) -> None:
    result, search = episode.result, episode.search
    picture = draw_search(
        headline(episode),
        episode.robot.map,
        search.beliefs.on_grid(),
        episode.graph,
        episode.route,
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
            color, _ = Renderer(episode.simulator.scene).render(view.graph.camera, view.map_from_camera)
            write_color(draw_local_graph(color, view.graph), drafts / _FIND)
