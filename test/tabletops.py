"""A made-up data set whose rule is known: a cup is on or under the table, and the far lamp is unrelated."""

import json

import numpy as np
from PIL import Image

from sgg_ros.perception.relations.model import Regions

LABELS = ["table", "cup", "lamp"]
TABLE, LAMP = [40, 50, 100, 70], [2, 2, 12, 22]


def cup_at(x, is_on):
    return [x, 38, x + 10, 52] if is_on else [x, 76, x + 10, 90]


def regions(is_on, labels=LABELS):
    return Regions(labels, np.array([TABLE, cup_at(60, is_on), LAMP], float), (128, 96))


def write_tabletops(folder, count=48, by_color=False):
    """If `by_color`, the boxes are always the same, and only a red cup is on the table."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for split in "train", "test":
        graphs = []
        for number in range(count if split == "train" else 8):
            name, is_on = f"{split}_{number}.png", number % 2 == 0
            boxes = TABLE, cup_at(int(random.integers(45, 85)), is_on or by_color), LAMP
            if by_color:
                image = Image.new("RGB", (128, 96), "grey")
                for box, color in zip(boxes, ["brown", "red" if is_on else "blue", "white"], strict=True):
                    image.paste(color, tuple(box))
                image.save(folder / name)
            objects = [{"id": id, "label": LABELS[id], "box": box} for id, box in enumerate(boxes)]
            relations = [{"subject": 1, "predicate": "on" if is_on else "under", "object": 0}]
            graphs.append(
                {"image": name, "width": 128, "height": 96, "objects": objects, "relations": relations}
            )
        (folder / f"{split}.json").write_text(json.dumps(graphs))
    return folder


def triplets(graph):
    label = {node.id: node.label for node in graph.nodes}
    return {(label[edge.subject], edge.predicate, label[edge.object]) for edge in graph.relations}
