"""95% intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from sgg_ros.arrays import Floats

_RESAMPLES = 10_000  # of the bootstrap


def ratio_of_means(firsts: Floats, seconds: Floats, axis: int) -> Floats:
    return np.asarray(firsts.mean(axis) / seconds.mean(axis))


def paired_interval(statistic: Callable[..., Any], *samples: Sequence[float]) -> list[float] | None:
    """Return a percentile bootstrap's interval. A trial is drawn with all its samples, to keep pairs."""
    if len(samples[0]) < 2:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        interval = stats.bootstrap(
            samples,
            statistic,
            paired=True,
            method="percentile",
            n_resamples=_RESAMPLES,
            batch=1000,
            random_state=np.random.default_rng(0),
        ).confidence_interval
    return [float(end) for end in interval] if np.isfinite(interval).all() else None


def interval_of_mean(sample: Floats) -> list[float]:
    """Return the mean's interval to two decimals, or nothing if there are too few values."""
    return [round(end, 2) for end in paired_interval(np.mean, sample.tolist()) or ()]
