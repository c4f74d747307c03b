"""VarScene (Verma et al., ICML 2022): a variational autoencoder over a graph's stars, then tuned by MMD.

A graph grows from a pivot, star by star. Departures: a star is a node with what it supports, and the pivot is
the room; there is one code for a room, not one for each distance from the pivot; a star is composed leaf by
leaf, not drawn whole from those seen; `next to` edges are drawn last; and the ELBO, in place of a KL term,
keeps the tuned decoder near the data.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sgg_ros.arrays import Floats, Ints
from sgg_ros.progress import tracked
from sgg_ros.research import graph_kernels
from sgg_ros.research.room_data import MAX_ROOM_NODES, Rooms, weighted_scans
from sgg_ros.research.room_graph import NEXT_TO, Edge, RoomGraph

_CODE = 8  # the length of a room's latent code
_WIDTH = 32  # of the hidden layers
_STEPS = 300  # of Adam on the ELBO
_LEARNING_RATE = 0.01  # in those steps
_DECAY = 1.0  # the weight decay, if there were only one room
_TUNING_STEPS = 40  # of Adam on the MMD
_TUNING_RATE = 0.002  # the learning rate in those steps
_SAMPLES = 48  # graphs drawn in each of them
_MMD_WEIGHT = 1000.0  # beside the ELBO
TUNED_ON = (graph_kernels.labels, graph_kernels.triplets, graph_kernels.stars)  # the kernels of the MMD
_DEPTH = 4  # of stars: the room, the floor, a table, a tray
_PIVOT = None  # the label of the root that stands for the room
_STANCES = "apart", "on one support"  # how two things that are side by side may stand

# A leaf of a star, as (root, predicate, leaf); or two labels that may be side by side, and how they stand.
Choice = tuple[str | None, str, str]


def _stars(room: RoomGraph) -> Counter[tuple[int, Choice]]:
    """How many leaves of each kind each root has. The pivot, -1, has whatever rests on nothing."""
    supports, labels = room.supports, (*room.labels, _PIVOT)
    ends = [supports.get(node, ("", -1)) for node in range(len(room.labels))]
    return Counter((root, (labels[root], how, room.labels[node])) for node, (how, root) in enumerate(ends))


def _beside(room: RoomGraph) -> Iterator[Choice]:
    supports, things = room.supports, set(room.things)
    for one, predicate, other in room.edges:
        if predicate == NEXT_TO and one in things and other in things:
            first, second = sorted([room.labels[one], room.labels[other]])
            yield first, _STANCES[supports.get(one) == supports.get(other)], second


class VarScene(nn.Module):
    """The autoencoder. It makes only the choices that its training graphs made, in new combinations."""

    def __init__(self, scans: Sequence[RoomGraph], beta: float) -> None:
        """`beta` weighs the priors on codes and weights. Below 1, a sample stays nearer to its source."""
        super().__init__()
        self.beta = beta
        leaves = dict.fromkeys(choice for scan in scans for _, choice in _stars(scan))
        beside = dict.fromkeys(choice for scan in scans for choice in _beside(scan))
        choices = [*leaves, *beside]
        self._column = {choice: column for column, choice in enumerate(choices)}
        self._leaves = defaultdict[str | None, list[Choice]](list)
        for choice in leaves:
            self._leaves[choice[0]].append(choice)
        # The columns of pairs as a table, since a room has very many. Any other label has the last row.
        self._row = {label: row for row, label in enumerate({end for each in beside for end in each[::2]})}
        self._pair_column = np.full((len(_STANCES), len(self._row) + 1, len(self._row) + 1), -1)
        for first, stance, second in beside:
            ends = [self._row[first], self._row[second]]
            self._pair_column[_STANCES.index(stance), ends, ends[::-1]] = self._column[first, stance, second]
        self.encoder = nn.Sequential(nn.Linear(len(choices), _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 2 * _CODE))
        self.decoder = nn.Sequential(
            nn.Linear(_CODE, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 2 * len(choices), bias=False)
        )
        tried, taken, more = self.tally(scans).sum(dim=0)
        usual = [((taken + 0.1) / (tried - taken + 0.1)).log(), ((more + 0.1) / (taken + 1)).log()]
        self.usual = nn.Parameter(torch.stack(usual))

    def tally(self, rooms: Sequence[RoomGraph]) -> Tensor:
        """(N, 3, choices): how often each was open, how often taken, and the leaves beyond the first."""
        counts = np.zeros((len(rooms), 3, len(self._column)), np.float32)
        for room, (tried, taken, more) in zip(rooms, counts, strict=True):
            tried += np.bincount(self._pairs(room)[2], minlength=len(tried))
            for root, count in Counter((_PIVOT, *room.labels)).items():
                tried[[self._column[choice] for choice in self._leaves.get(root, ())]] += count
            for choice in _beside(room):
                taken[self._column[choice]] += 1
            for (_, choice), count in _stars(room).items():
                taken[self._column[choice]] += 1
                more[self._column[choice]] += count - 1
        return torch.from_numpy(counts)

    def encode(self, tally: Tensor) -> tuple[Tensor, Tensor]:
        """A draw of each room's code, and the KL divergence of its distribution from the prior."""
        mean, log_variance = self.encoder((tally[:, 1] + tally[:, 2]).log1p()).chunk(2, dim=1)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(dim=1) / 2
        return mean + (log_variance / 2).exp() * torch.randn_like(mean), divergence

    def decode(self, codes: Tensor) -> Tensor:
        """(N, 2, choices): the logit of taking each, and the log of the Poisson rate of further leaves."""
        odds: Tensor = self.usual + self.decoder(codes).unflatten(1, (2, -1))
        return odds

    def negative_elbo(self, tally: Tensor) -> Tensor:
        codes, divergence = self.encode(tally)
        return self.beta * divergence - _log_likelihood(self.decode(codes), tally)

    def grow(self, odds: Floats, random: np.random.Generator) -> RoomGraph:
        """A graph from one row of `decode`."""
        chances, rates = 1 / (1 + np.exp(-odds[0])), np.exp(odds[1]).clip(max=MAX_ROOM_NODES)
        labels, edges, roots = list[str](), list[Edge](), [-1]
        for _ in range(_DEPTH):
            first = len(labels)
            for root in roots:
                for choice in self._leaves.get(labels[root] if root >= 0 else _PIVOT, ()):
                    if random.random() < chances[column := self._column[choice]]:
                        count = min(1 + random.poisson(rates[column]), MAX_ROOM_NODES - len(labels))
                        edges += [(len(labels) + leaf, choice[1], root) for leaf in range(count)]
                        labels += [choice[2]] * count
            roots = list(range(first, len(labels)))
        ones, others, columns = self._pairs(RoomGraph.of(dict(enumerate(labels)), edges))
        is_taken = random.random(len(columns)).astype(chances.dtype) < chances[columns]
        edges += zip(ones[is_taken].tolist(), repeat(NEXT_TO), others[is_taken].tolist())
        return RoomGraph.of(dict(enumerate(labels)), edges)

    @torch.no_grad()
    def like(self, scans: Sequence[RoomGraph], random: np.random.Generator) -> list[RoomGraph]:
        """A new graph from the code of each of these training graphs."""
        torch.manual_seed(int(random.integers(2**62)))
        return [self.grow(odds, random) for odds in self.decode(self.encode(self.tally(scans))[0]).numpy()]

    def _pairs(self, room: RoomGraph) -> tuple[Ints, Ints, Ints]:
        """Each two things that may be side by side, and the column of that choice."""
        things, supports, codes = room.things, room.supports, dict[object, int]()
        rows = np.array([self._row.get(room.labels[node], -1) for node in things], int)
        under = np.array([codes.setdefault(supports.get(node), len(codes)) for node in things], int)
        columns = self._pair_column[(under[:, None] == under).astype(int), rows[:, None], rows]
        ones, others = np.nonzero(np.triu(columns >= 0, 1))
        return np.take(things, ones), np.take(things, others), columns[ones, others]


def _log_likelihood(odds: Tensor, tally: Tensor) -> Tensor:
    (logits, log_rates), (tried, taken, more) = odds.unbind(dim=1), tally.unbind(dim=1)
    choosing = taken * logits - tried * functional.softplus(logits)
    return (choosing + more * log_rates - taken * log_rates.exp()).sum(dim=1)


def train_varscene(rooms: Rooms, seed: int, beta: float = 1.0) -> VarScene:
    """Train by the ELBO. `tune_by_mmd` is the second stage."""
    torch.manual_seed(seed)
    scans, shares = weighted_scans(rooms)
    model = VarScene(scans, beta)
    tally, worth = model.tally(scans), torch.tensor(shares).float()
    adam = _adam(model, _LEARNING_RATE, len(rooms))
    for _ in tracked(range(_STEPS), "VarScene", _STEPS):
        adam.zero_grad()
        (model.negative_elbo(tally) @ worth).backward()
        adam.step()
    return model


def tune_by_mmd(model: VarScene, rooms: Rooms, seed: int) -> None:
    """REINFORCE: a sample costs its likeness to the other samples, less its likeness to the real graphs."""
    torch.manual_seed(seed)
    random, (scans, shares) = np.random.default_rng(seed), weighted_scans(rooms)
    tally, worth = model.tally(scans), torch.tensor(shares).float()
    adam = _adam(model, _TUNING_RATE, len(rooms))
    for _ in tracked(range(_TUNING_STEPS), "MMD", _TUNING_STEPS):
        codes, _divergence = model.encode(tally[random.choice(len(scans), _SAMPLES, p=shares)])
        odds = model.decode(codes.detach())
        samples = [model.grow(row, random) for row in odds.detach().numpy()]
        alike = np.mean([graph_kernels.kernel([*samples, *scans], parts)[:_SAMPLES] for parts in TUNED_ON], 0)
        others = (alike[:, :_SAMPLES].sum(axis=1) - alike.diagonal()) / (_SAMPLES - 1)
        costs = torch.tensor(2 * (others - alike[:, _SAMPLES:] @ shares)).float()
        mmd = ((costs - costs.mean()) * _log_likelihood(odds, model.tally(samples))).mean()
        adam.zero_grad()
        (_MMD_WEIGHT * mmd + model.negative_elbo(tally) @ worth).backward()
        adam.step()


def _adam(model: VarScene, rate: float, rooms: int) -> torch.optim.Optimizer:
    """Make the optimiser. Its decay is a prior on the weights, so it counts more if there are few rooms."""
    decayed = [*model.encoder.parameters(), *model.decoder.parameters()]
    adam = torch.optim.Adam(decayed, rate, weight_decay=model.beta * _DECAY / rooms)
    adam.add_param_group({"params": model.usual, "weight_decay": 0})
    return adam
