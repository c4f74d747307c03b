"""A local graph, drawn on its photo."""

import numpy as np
from PIL import Image, ImageDraw

from sgg_ros.arrays import Pixels
from sgg_ros.graph.informative_relations import worth_an_arrow
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.wireframe import label_color
from sgg_ros.views.drawing import Captions

_WHITE = (255, 255, 255)  # of arrows and their captions
_DARK = (30, 30, 30)  # of those captions' text


def draw_local_graph(color: Pixels, graph: LocalGraph) -> Pixels:
    """Labelled boxes, and an arrow from subject to object for the few relations that tell something."""
    picture = Image.fromarray(color)
    pen = ImageDraw.Draw(picture)
    stroke = max(2, max(picture.size) // 400)
    captions = Captions(pen, 6 * stroke)
    relations = worth_an_arrow(graph.relations)
    centres = {thing.id: np.reshape(thing.box, (2, 2)).mean(axis=0) for thing in graph.objects}
    for thing in graph.objects:
        pen.rectangle(thing.box, outline=label_color(thing.label), width=stroke)
    for relation in relations:
        start, end = centres[relation.subject], centres[relation.object]
        back = (start - end) / max(float(np.linalg.norm(start - end)), 1) * 5 * stroke
        side = back[::-1] * (0.4, -0.4)
        pen.line([*start, *end], _WHITE, max(1, stroke // 2))
        pen.polygon([*end, *(end + back + side), *(end + back - side)], _WHITE)
    for thing in graph.objects:
        captions.add(*thing.box[:2], f"{thing.label} {thing.score:.2f}", label_color(thing.label))
    for relation in relations:
        x, y = (centres[relation.subject] + centres[relation.object]) / 2
        captions.add(x, y, relation.predicate, _WHITE, _DARK)
    return np.asarray(picture)
