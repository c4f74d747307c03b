"""What the planner knows about where things are kept: three data sets pooled, with word vectors."""

from pathlib import Path
from typing import Any

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.files import replacing
from sgg_ros.graph.vocabulary import coco_kind_of
from sgg_ros.graph.word_vectors import WordVectors
from sgg_ros.search.priors.habits import ROOMS, SUPPORTS, lenders
from sgg_ros.training import procthor, scanned_rooms, visual_genome, word_vectors
from sgg_ros.training.placement_counts import CAP, PlacementCounts
from sgg_ros.training.smoothing import choose_smoothing


def train_placements(folder: Path, out: Path) -> dict[str, dict[str, float]]:
    """Write what `search.priors.habits` reads. Returns each table's smoothing and held-out likelihoods."""
    arrays, sources = count_placements(folder)
    labels = arrays["labels"].tolist()
    words, vectors = word_vectors.embed_words(labels)
    of_labels = np.array(list(map(WordVectors(words, vectors).of, labels)))
    similarity = of_labels @ of_labels.T
    np.fill_diagonal(similarity, 0.0)  # so each label is predicted from the others alone
    results = {}
    for table, counts in sources.items():
        rows = zip(labels, similarity, strict=True)
        allowed = np.array([lenders(label, table, row, arrays["furniture"]) for label, row in rows])
        smoothing, scores = choose_smoothing(counts, arrays[f"usual_{table}"], allowed)
        arrays[f"smoothing_{table}"] = np.array(smoothing)
        results[table] = smoothing._asdict() | scores
    credit = [source.CREDIT for source in (procthor, scanned_rooms, visual_genome, word_vectors)]
    with replacing(out) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays, words="\n".join(words).encode(), vectors=vectors, credit=credit)
    return results


def count_placements(folder: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
    """The pooled arrays; and for rooms and supports, the capped counts (sources, labels, places)."""
    designed, carried = procthor.tally_procthor(folder / "procthor")
    tallies = [
        designed,
        scanned_rooms.tally_scans(folder / "3dssg"),
        visual_genome.tally_triplets(folder / "vg150"),
    ]
    for name, tally in zip(("procthor", "3dssg", "vg150"), tallies, strict=True):
        if not tally.on or not tally.beside:
            raise InputError(f"{folder / name}: it holds no placements")
    labels = sorted(set().union(*(tally.labels for tally in tallies)))
    is_portable = [bool(kind.size_m) and not kind.is_furniture for kind in map(coco_kind_of, labels)]
    small = np.isin(labels, list(carried)) | is_portable

    rooms = _capped(np.array([tally.rooms.matrix(labels, ROOMS) for tally in tallies]))
    supports = _capped(np.array([tally.supports.matrix(labels, SUPPORTS) for tally in tallies]))
    exact = supports[:2].sum(axis=0)
    supports[2] = visual_genome.refine_supports(supports[2], _shares(exact + _usual(exact[small])))
    sources = {"rooms": rooms, "supports": supports}

    arrays: dict[str, Any] = {"labels": np.array(labels), **_pool_pairs(tallies, labels)}
    for table, counts in sources.items():
        arrays[table] = counts.sum(axis=0)
        arrays[f"usual_{table}"] = _usual(arrays[table][small])
    on_floor = arrays["supports"][:, SUPPORTS.index("floor")]
    arrays["furniture"] = ~small & (2 * on_floor > arrays["supports"].sum(axis=1))
    return arrays, sources


def _pool_pairs(tallies: list[PlacementCounts], labels: list[str]) -> dict[str, Floats]:
    """How often each pair is close, how often it would be by chance, and each label's share of all pairs."""
    counts = np.array([[kind.matrix(labels, labels) for kind in (t.on, t.beside)] for t in tallies])
    by_chance = counts.sum(axis=3, keepdims=True) * _shares(counts.sum(axis=2, keepdims=True))
    observed, expected = ((pairs + pairs.swapaxes(2, 3)).sum(axis=1) for pairs in (counts, by_chance))
    worth = CAP / np.maximum(np.maximum(observed, expected), CAP)
    presence = 2 * _shares(observed.sum(axis=2))  # a pair has two members
    return {
        "observed": (worth * observed).sum(axis=0).astype(np.float16),
        "expected": (worth * expected).sum(axis=0).astype(np.float16),
        "presence": presence.sum(axis=0) / np.maximum(np.count_nonzero(presence, axis=0), 1),
    }


def _capped(counts: Floats) -> Floats:
    return np.asarray(counts * CAP / np.maximum(counts.sum(axis=-1, keepdims=True), CAP))


def _usual(counts: Floats) -> Floats:
    return _shares(counts.sum(axis=0) + 1)


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
