"""What one data set says about where things are kept, in the planner's own names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.search.priors.habits import counted_name

CAP = 20.0  # the most counts that one source is worth, for one label or one pair
# The data sets' classes that the vocabulary does not already join.
_CLASSES = {
    "counter": "counter top, kitchen counter",
    "desk": "computer desk",
    "coffee table": "couch table",
    "nightstand": "side table, bedside table",
    "cabinet": "dresser, commode, cupboard, bath cabinet",
    "shelf": "shelving unit, bookshelf",
    "chair": "arm chair, dining chair, sofa chair, rocking chair",
    "sports ball": "basket ball",
    "trash can": "trashcan, garbage can, garbage bin, bin, recycle bin",
    "book": "pile of books",
    "paper": "papers, pile of papers",
    "computer": "pc, desktop",
    "clothes dryer": "drying machine",
    "laundry basket": "laundry hamper",
    "paper towel": "paper towel roll",
    "toilet paper dispenser": "toilet paper hanger",
    "teddy bear": "stuffed animal",
    "picture": "painting",
    "flower": "flowers",
    "shoe": "shoes, sneaker",
    "boot": "boots",
}
_NAME_OF = {other: name for name, others in _CLASSES.items() for other in others.split(", ")}
_SUPPORT_OF = {  # furniture that counts as another kind of support
    "dining table": "table",
    "tv stand": "cabinet",
    "kitchen cabinet": "counter",
    "carpet": "floor",
}


class CountTable(defaultdict[tuple[str, str], float]):
    """CountTable by row and column."""

    def __init__(self) -> None:
        super().__init__(float)

    def matrix(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        return np.array([[self.get((row, column), 0.0) for column in columns] for row in rows])


@dataclass
class PlacementCounts:
    """One data set's counts of labels in rooms, on supports, and close to other labels."""

    rooms: CountTable = field(default_factory=CountTable)
    supports: CountTable = field(default_factory=CountTable)
    # Two kinds of closeness, each with its own level of chance.
    on: CountTable = field(default_factory=CountTable)
    beside: CountTable = field(default_factory=CountTable)

    @property
    def labels(self) -> set[str]:
        placed = {label for label, _ in [*self.rooms, *self.supports]}
        return placed.union(*self.on, *self.beside)

    def put(self, label: str, furniture: str, count: float) -> None:
        """Count a thing on furniture. What is no open support has no column, so it drops out later."""
        support = _SUPPORT_OF.get(furniture, furniture)
        self.supports[label, support] += count
        if support != "floor":
            self.on[label, furniture] += count


def label_of(name: str) -> str:
    """Our label for a data set's class, which may be in CamelCase."""
    words = re.sub("(?<=.)(?=[A-Z][a-z])", " ", name).lower()
    return counted_name(_NAME_OF.get(words, words))
