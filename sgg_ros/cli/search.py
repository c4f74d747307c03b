"""`sgg-ros search`."""

from pathlib import Path
from typing import Annotated

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, Detector, WhichDetector, metres, report


def search(
    target: Annotated[list[str], typer.Argument(help='What to find: banana, "teddy bear".')],
    world: Annotated[Path | None, typer.Option(help="A world file. [default: the apartment]")] = None,
    seed: Annotated[int, typer.Option(min=0, help="0 starts at the world's start, others anywhere.")] = 0,
    perception: WhichDetector = Detector.model,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("out/search"),
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Search a simulated home for a thing."""
    from sgg_ros.config import load_config
    from sgg_ros.graph.vocabulary import Vocabulary
    from sgg_ros.perception.detectors.model_card import ModelCard

    settings = load_config(config)
    labels = ModelCard.of(settings.perception.model).labels if perception is Detector.model else None
    label = Vocabulary(labels).resolve(" ".join(target))

    from sgg_ros.evaluation.episode import run_episode
    from sgg_ros.evaluation.episode_report import REPORT_FILES, headline, summary, write_report
    from sgg_ros.files import check_output
    from sgg_ros.graph.sighting import sightings
    from sgg_ros.perception import Perception
    from sgg_ros.progress import progress
    from sgg_ros.search import Step
    from sgg_ros.simulation.oracle import Oracle
    from sgg_ros.simulation.simulator import Simulator
    from sgg_ros.simulation.world import load_world

    with progress() as bars:
        task = bars.add_task("furnishing the world", total=None)
        simulator = Simulator(load_world(world), settings.robot, seed)
        for name in REPORT_FILES:
            check_output(out / name, [world, config])
        bars.update(task, description="loading the detector")
        model = Perception(settings.perception) if perception is Detector.model else None
        look = (lambda: model.perceive(simulator.frame())) if model else Oracle(simulator, seed).local_graph
        route, noticed = [simulator.pose], set[str]()

        def show(step: Step) -> None:
            route.append(step.pose)
            bars.update(
                task, description=f"looking for {label}: {step.elapsed_s:.0f} s, {simulator.path_m:.1f} m"
            )
            if new := {seen.label for seen in sightings(step.view) if seen.score > 0.9} - noticed:
                noticed.update(new)
                bars.console.print(f"{step.elapsed_s:5.1f} s  sees {', '.join(sorted(new))}")

        episode = run_episode(label, simulator, look, settings, show)
        write_report(label, episode, simulator, route, out)

    position = episode.result.position
    lines = [headline(label, episode), *([f"at {metres(position)}"] if position else []), f"report: {out}"]
    report(as_json, summary(label, episode), lines)
    raise typer.Exit(0 if position else 1)
