"""Uncertainty from having held out only a few rooms."""

import numpy as np

from sgg_ros.arrays import Floats


def interval(by_room: Floats) -> list[float]:
    """The 95% bootstrap interval of the mean."""
    means = np.random.default_rng(0).choice(by_room, (10_000, len(by_room))).mean(axis=1)
    return [round(float(end), 2) for end in np.percentile(means, [2.5, 97.5])]
