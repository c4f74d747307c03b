"""Relation networks in torch, a file each. A user's own subclasses `Network` too."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.arrays import Floats
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.learned import Forward
from sgg_ros.plugins import class_named
from sgg_ros.settings import Settings, validate

NETWORKS = {
    "default": f"{__name__}.default:Default",
    "motifs": f"{__name__}.motifs:Motifs",
    "graph-rcnn": f"{__name__}.graph_rcnn:GraphRcnn",
    "imp": f"{__name__}.imp:Imp",
    "vtranse": f"{__name__}.vtranse:VTransE",
    "drnet": f"{__name__}.drnet:DrNet",
    "vctree": f"{__name__}.vctree:VcTree",
    "kern": f"{__name__}.kern:Kern",
    "iterative": f"{__name__}.iterative:Iterative",
}


@dataclass(frozen=True)
class Sizes:
    """How many labels and predicates there are, and the length of a region's features, which may be 0."""

    labels: int
    predicates: int
    features: int


class NetworkOptions(Settings):
    """The options that every shipped network has."""

    width: int = Field(128, ge=4, le=1024)
    dropout: float = Field(0.2, ge=0, lt=1)


class Output(NamedTuple):
    """A network's answer for the M pairs and N objects of a batch."""

    predicates: Tensor  # (M, predicates): logits, given that the pair is related
    related: Tensor  # (M,): the logit of its being related
    labels: Tensor | None = None  # (N, labels): what to add to the guess's logits, if the batch is not named
    loss: Tensor | float = 0.0  # the network's own terms, added to the trainer's
    earlier: tuple["Output", ...] = ()  # the answers of its earlier steps, which are trained too


class Network(nn.Module):
    """The base of relation networks. `Options` declares what `train --option` may set."""

    Options: ClassVar[type[Settings]] = Settings
    # If pairs do not affect each other, training is quicker on only this share of the unannotated pairs.
    unrelated_share: ClassVar[float] = 1.0

    def __init__(self, sizes: Sizes, options: Any) -> None:
        super().__init__()
        self.options = options
        # It stands in for the detector's classifier, whose labels are not the data set's.
        self.namer = nn.Linear(sizes.features, sizes.labels) if sizes.features else None

    def forward(self, batch: Batch[Tensor]) -> Output:
        raise NotImplementedError

    def read(self, batch: Batch[Tensor]) -> Output:
        """Run `forward`, after a guess at the labels if they are not given."""
        if batch.named or self.namer is None:
            return self.forward(batch)._replace(labels=None)
        guess = self.namer(batch.features)
        chances = guess.detach().float().softmax(dim=1)
        output = self.forward(replace(batch, labels=chances, scores=chances.amax(dim=1)))
        return output._replace(labels=guess if output.labels is None else guess + output.labels)


def network_named(name: str, options: object) -> tuple[type[Network], Settings]:
    kind: type[Network] = class_named(name, NETWORKS, Network, "model")
    return kind, validate(kind.Options, options, f"options of {name}")


def sizes_of(checkpoint: Checkpoint) -> Sizes:
    header = checkpoint.header
    return Sizes(len(header.labels), len(header.predicates), len(checkpoint.encoding.usual_features))


def on_torch(checkpoint: Checkpoint, step: int = -1) -> Forward:
    """Return the network's forward pass on the CPU. `step` picks one answer, if it gives several."""
    kind, options = network_named(checkpoint.header.model, checkpoint.header.options)
    network = kind(sizes_of(checkpoint), options).eval()
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in checkpoint.weights.items()})
    except RuntimeError as error:
        raise ValueError(f"its weights do not fit the model {checkpoint.header.model}") from error

    @torch.inference_mode()
    def forward(batch: Batch[Any]) -> tuple[Floats, Floats, Floats | None]:
        last = network.read(batch.converted(torch.from_numpy))
        (predicates, related, *_), labels = (*last.earlier, last)[step], last.labels
        return predicates.numpy(), related.numpy(), None if labels is None else labels.numpy()

    return forward
