"""New homes that resemble the user's saved graphs: VarScene learns their rooms, and draws new ones."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from sgg_ros.simulation.homes.alike import home_like
from sgg_ros.simulation.world import World
from sgg_ros.training.unlabelled import saved_homes

_BETA = 0.25  # At 1, the codes of a few rooms say too little, and toilets turn up in bedrooms.


def generate_home_like(graphs: Sequence[Path], seed: int) -> tuple[World, Counter[str]]:
    """A home with a new room for each room of one of the graphs, and the labels of what was left out."""
    homes = saved_homes(graphs)
    from sgg_ros.training.varscene import train_varscene, tune_by_mmd  # torch, once the graphs have passed

    rooms, random = [[room] for home in homes for room in home], Random(seed)
    model = train_varscene(rooms, 0, _BETA)
    tune_by_mmd(model, rooms, 0)
    return home_like(model.like(random.choice(homes), np.random.default_rng(seed)), random)
