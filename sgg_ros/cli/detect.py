"""`sgg-ros detect`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sgg_ros.cli.terminal import AsJson, ConfigFile, perception_settings, report


def detect(
    images: Annotated[list[Path], typer.Argument(help="Photos.")],
    labels: Annotated[
        str | None, typer.Option(help="Look for these words, with commas, and report only them.")
    ] = None,
    min_score: Annotated[float | None, typer.Option(help="Drop weaker detections. [default: 0.5]")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("out/detect"),
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Find the objects and relations in photos, and draw them."""
    from sgg_ros.files import check_output
    from sgg_ros.perception import Perception
    from sgg_ros.perception.detector_choice import words_in
    from sgg_ros.progress import tracked
    from sgg_ros.sensing.images import check_image, read_photo, write_color
    from sgg_ros.settings import validate
    from sgg_ros.views.photo import draw_local_graph

    settings = perception_settings(config)
    if min_score is not None:
        settings = validate(type(settings), settings.model_dump() | {"min_score": min_score}, "options")
    only = () if labels is None else words_in(labels, "--labels")
    pictures = list(_pictures(images, out))
    for image in images:
        check_image(image)
    inputs = {image.resolve() for image in images}
    for picture in pictures:
        check_output(picture, inputs & {picture.resolve()})
    perception = Perception(settings, is_stream=False, only=only)
    perception.detectors.check_knows(only)
    results = []
    for image, picture in tracked(zip(images, pictures, strict=True), "detecting", len(images)):
        frame = read_photo(image)
        graph = perception.perceive(frame)
        write_color(draw_local_graph(frame.color, graph), picture)
        objects = [
            {"id": o.id, "label": o.label, "score": o.score, "box": o.box, "attributes": o.attributes}
            for o in graph.objects
        ]
        relations = [vars(relation) for relation in graph.relations]
        paths = {"image": str(image), "picture": str(picture)}
        results.append({**paths, "objects": objects, "relations": relations})
    report(as_json, results, (line for result in results for line in _lines(result)))
    raise typer.Exit(0 if any(result["objects"] for result in results) else 1)


def _pictures(images: list[Path], out: Path) -> Iterator[Path]:
    taken: Counter[str] = Counter()
    for image in images:
        taken[image.stem] += 1
        yield out / f"{image.stem}.graph{taken[image.stem] if taken[image.stem] > 1 else ''}.jpg"


def _lines(result: dict[str, Any]) -> Iterator[str]:
    names = {thing["id"]: f"{thing['label']} {thing['id']}" for thing in result["objects"]}
    yield f"{result['image']}: {len(names)} objects, drawn in {result['picture']}"
    for thing in result["objects"]:
        yield f"  {thing['score']:.2f}  {names[thing['id']]} ({thing['attributes']['color']})"
    for relation in result["relations"]:
        subject, thing = names[relation["subject"]], names[relation["object"]]
        yield f"  {relation['score']:.2f}  {subject} {relation['predicate']} {thing}"
