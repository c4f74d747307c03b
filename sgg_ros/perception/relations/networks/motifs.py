"""Neural Motifs (Zellers, Yatskar, Thomson and Choi, CVPR 2018).

Departures: a pair's geometry stands in for the features of its union box; the decoder is fed its own last
guess, in training too, and corrects the first guess instead of starting afresh; the frequency bias is fixed
but for its weight; the product of subject and object has a constant added, so that geometry counts from the
first step; "no relation" has a logit of its own; it is far narrower, to suit small data sets.
"""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from sgg_ros.graph.word_vectors import DIMENSIONS
from sgg_ros.perception.relations.batch import Batch
from sgg_ros.perception.relations.geometry import PAIR_COLUMNS
from sgg_ros.perception.relations.networks import Network, Output, Sizes
from sgg_ros.perception.relations.networks.layers import (
    FrequencyBias,
    ObjectEncoder,
    Words,
    mlp,
    ranks_within,
    rows,
)
from sgg_ros.settings import Settings

_OBJECT_LAYERS = 2  # LSTM layers for the objects' context, as in the paper
_EDGE_LAYERS = 4  # LSTM layers for the edges' context, likewise


class Motifs(Network):
    """LSTMs that read an image's objects in order, and a bias from label frequencies."""

    class Options(Settings):
        ordering: Literal["leftright", "confidence", "size", "random"] = "leftright"
        width: int = Field(64, ge=4, le=1024)
        dropout: float = Field(0.3, ge=0, lt=1)

    def __init__(self, sizes: Sizes, options: Options) -> None:
        super().__init__(sizes, options)
        width = options.width
        self.encoder, self.words = ObjectEncoder(sizes, width, options.dropout), Words(sizes)
        self.object_context = AlternatingLstm(width, width, _OBJECT_LAYERS)
        self.decoder = LabelDecoder(sizes, width) if sizes.features else None
        self.edge_context = AlternatingLstm(width + DIMENSIONS, width, _EDGE_LAYERS)
        self.roles = nn.Sequential(nn.Dropout(options.dropout), nn.Linear(width, 4 * width))
        self.union = mlp(PAIR_COLUMNS, 2 * width, 2 * width)
        self.classifier, self.bias = nn.Linear(2 * width, sizes.predicates + 1), FrequencyBias(sizes)

    def forward(self, batch: Batch[Tensor]) -> Output:
        order = batch.image, ranks_within(batch.image, self.key(batch))
        context = self.object_context(self.encoder(batch), *order)
        labels, correction = batch.labels, None
        if self.decoder and not batch.named:
            labels, correction = self.decoder(context, batch.labels, *order)
        context = self.edge_context(torch.cat([context, self.words(labels)], dim=1), *order)
        heads, tails = (1 + self.roles(context)).chunk(2, dim=1)
        pairs = rows(heads, batch.subjects) * rows(tails, batch.objects) * self.union(batch.pair_geometry)
        logits = self.classifier(pairs)
        return Output(logits[:, 1:] + self.bias(labels, batch), logits[:, 0], correction)

    def key(self, batch: Batch[Tensor]) -> Tensor:
        x0, y0, x1, y1 = batch.boxes.T
        if self.options.ordering == "random":  # outside training, one image always gets one order
            return torch.rand(len(x0), generator=None if self.training else torch.Generator()).to(x0.device)
        keys: dict[str, Tensor] = {
            "leftright": x0 + x1,
            "confidence": -batch.scores,
            "size": (x0 - x1) * (y1 - y0),
        }
        return keys[self.options.ordering]


class HighwayLstm(nn.Module):
    """An LSTM with a gate that lets its input pass by (He, Lee, Lewis and Zettlemoyer, ACL 2017)."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.from_input, self.from_state = nn.Linear(inputs, 6 * width), nn.Linear(width, 5 * width, False)
        with torch.no_grad():
            # It starts as a plain highway, or six layers would leave nothing of an object's own label.
            self.from_input.bias[3 * width : 4 * width] = -2
            nn.init.orthogonal_(self.from_input.weight[5 * width :])

    def forward(self, inputs: Tensor, image: Tensor, place: Tensor) -> Tensor:
        state, outputs = None, []
        for step in _steps(self.from_input(inputs), image, place):
            state = self.step(step, state)
            outputs.append(state[0])
        return torch.stack(outputs)[place, image]

    def step(self, projected: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, Tensor]:
        sums, passing = projected.split([5 * self.width, self.width], dim=1)
        output, memory = state or (torch.zeros_like(passing),) * 2
        gates, candidate = (sums + self.from_state(output)).split([4 * self.width, self.width], dim=1)
        write, keep, show, transform = gates.sigmoid().chunk(4, dim=1)
        memory = keep * memory + write * candidate.tanh()
        return passing.lerp(show * memory.tanh(), transform), memory


class AlternatingLstm(nn.Module):
    """Stacked LSTMs, each of which reads the objects in the opposite direction to the one before."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(HighwayLstm(width if n else inputs, width) for n in range(layers))

    def forward(self, values: Tensor, image: Tensor, place: Tensor) -> Tensor:
        for layer in self.layers:
            values, place = layer(values, image, place), ranks_within(image, -place)
        return values


class LabelDecoder(nn.Module):
    """Names the objects in turn, each in the light of the one before."""

    def __init__(self, sizes: Sizes, width: int) -> None:
        super().__init__()
        self.lstm, self.classifier = HighwayLstm(width + sizes.labels, width), nn.Linear(width, sizes.labels)

    def forward(self, context: Tensor, guess: Tensor, image: Tensor, place: Tensor) -> tuple[Tensor, Tensor]:
        """The labels' chances, and what that adds to the logits of the `guess`."""
        guesses = _steps(guess.clamp(min=1e-9).log(), image, place)
        state, labels, corrections = None, [torch.zeros_like(guesses[0])], []
        for step, logits in zip(_steps(context, image, place), guesses, strict=True):
            state = self.lstm.step(self.lstm.from_input(torch.cat([step, labels[-1]], dim=1)), state)
            corrections.append(self.classifier(state[0]))
            labels.append((logits + corrections[-1]).detach().softmax(dim=1))
        return torch.stack(labels[1:])[place, image], torch.stack(corrections)[place, image]


def _steps(values: Tensor, image: Tensor, place: Tensor) -> Tensor:
    """(steps, images, ...), with zeros after an image's last object."""
    padded = values.new_zeros(int(place.max()) + 1, int(image[-1]) + 1, values.shape[1])
    return padded.index_put((place, image), values)
