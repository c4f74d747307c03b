"""95% intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from sgg_ros.arrays import Floats

_RESAMPLES = 10_000


def ratio_of_means(firsts: Floats, seconds: Floats, axis: int) -> Floats:
    return np.asarray(firsts.mean(axis) / seconds.mean(axis))


def paired_interval(statistic: Callable[..., Any], *samples: Sequence[float]) -> list[float] | None:
    """The percentile bootstrap. A trial is drawn with all its samples, which keeps them paired."""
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
    """To two decimals. It is empty if there are too few values."""
    return [round(end, 2) for end in paired_interval(np.mean, sample.tolist()) or ()]
