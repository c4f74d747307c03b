"""The default network: a perceptron on each pair, with one round of messages between the pairs of an image.

It is written once for NumPy and torch, so that a robot runs it without importing torch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sgg_ros.arrays import Floats
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.learned import Forward
from sgg_ros.perception.relations.model import Regions


def default_logits(
    weights: Mapping[str, Any],
    batch: Batch[Any],
    words: Any,
    rows: Callable[[Any, Any], Any],
    mean_by: Callable[[Any, Any], Any],
    dropout: Callable[[Any], Any] = lambda values: values,
) -> tuple[Any, Any]:
    """Return the logits of the predicates, and of being related. `mean_by` averages an object's pairs."""

    def linear(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def of_both(name: str, things: Any) -> Any:
        as_subject, as_object = linear(f"{name}_subject", things), linear(f"{name}_object", things)
        return rows(as_subject, batch.subjects) + rows(as_object, batch.objects)

    things = linear("meaning", words) + linear("box", batch.box_geometry)
    if "look.weight" in weights:
        things = things + linear("look", dropout(batch.features) / 4)
    things = dropout((things + linear("label", batch.labels)).clip(min=0))
    pairs = (of_both("first", things) + linear("layout", batch.pair_geometry)).clip(min=0)
    pairs = pairs + linear("second", pairs).clip(min=0)
    # A shirt is on one person at most: whether a pair is related depends on its rivals.
    bids = linear("bid", pairs).clip(min=0)
    rivals = rows(linear("outgoing", mean_by(batch.subjects, bids)), batch.subjects)
    rivals = rivals + rows(linear("incoming", mean_by(batch.objects, bids)), batch.objects)
    related = linear("related", (linear("own", pairs) + rivals).clip(min=0))
    return linear("predicates", dropout(pairs)), related[:, 0]


def on_numpy(checkpoint: Checkpoint) -> Forward:
    """Return the network's forward pass on NumPy, for one image at a time."""
    pools = ThreadpoolController().select(user_api="blas")

    def forward(batch: Batch[Any]) -> tuple[Floats, Floats, None]:
        def mean_by(group: Any, values: Floats) -> Floats:
            members = (np.arange(len(batch.image))[:, None] == group).astype(np.float32)
            return np.asarray(members @ values / np.maximum(members.sum(axis=1, keepdims=True), 1))

        # More threads would go on spinning afterwards, on the cores that the detector needs.
        with pools.limit(limits=1):
            words = batch.labels @ checkpoint.weights["words.vectors"]
            return *default_logits(checkpoint.weights, batch, words, np.ndarray.__getitem__, mean_by), None

    header = checkpoint.header
    pair = Regions(header.labels[:1] * 2, np.ones((2, 4)), (1, 1))
    try:
        logits = forward(checkpoint.encoding.batch([pair]))[0]
    except (KeyError, IndexError, ValueError):
        logits = np.empty(0)
    if logits.shape != (2, len(header.predicates)):
        raise ValueError("its weights do not fit the model default")
    return forward
