"""What training minimises."""

from torch import Tensor
from torch.nn import functional

from sgg_ros.perception.relations.networks import Output
from sgg_ros.training.relations.batches import Targets


def loss_of(output: Output, targets: Targets) -> Tensor:
    """Return the loss. Annotators skip most true relations, so only annotated pairs teach predicates."""
    is_related = targets.predicates.sum(dim=1) > 0
    counts = targets.predicates[is_related]
    predicates = functional.cross_entropy(output.predicates[is_related].float(), counts, reduction="sum")
    related = functional.binary_cross_entropy_with_logits(
        output.related.float(), is_related.float(), targets.weights
    )
    labels = 0 if output.labels is None else functional.cross_entropy(output.labels, targets.labels)
    earlier = sum(loss_of(step, targets) for step in output.earlier) / max(len(output.earlier), 1)
    return predicates / counts.sum().clamp(min=1) + related + labels + output.loss + earlier
