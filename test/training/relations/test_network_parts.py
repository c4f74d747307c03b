from dataclasses import replace

import numpy as np
import pytest
import torch
from tabletops import regions

from sgg_ros.perception.relations.loading import load_model
from sgg_ros.perception.relations.model import Regions
from sgg_ros.perception.relations.networks import NETWORKS, Output, Sizes, network_named
from sgg_ros.perception.relations.networks.drnet import dual_masks
from sgg_ros.perception.relations.networks.vctree import TreeLstm, spanning_trees
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.training.relations.batches import Targets, sampled
from sgg_ros.training.relations.energy import EnergyLoss

SIZES = Sizes(labels=100, predicates=2, features=0)


def batch_of(*images):
    return load_model(PerceptionSettings()).encoding.batch(images).converted(torch.tensor)


def cups(count):
    return Regions(["cup"] * count, np.tile([0.0, 0, 9, 9], (count, 1)), (64, 48))


def test_masks_hold_the_share_of_each_cell_that_a_box_covers():
    [[subject, thing]] = dual_masks(torch.tensor([[10, 0, 14.5, 4]]), torch.tensor([[18, 8, 26.0, 32]]))
    expected = np.zeros((2, 16, 16))
    expected[0, :2, :4], expected[0, :2, 4], expected[1, 4:, 8:] = 1, 0.5, 1
    assert np.array([subject, thing]) == pytest.approx(expected)


def test_each_image_gets_its_maximum_spanning_tree():
    batch, chances = batch_of(cups(4), cups(1), cups(2)), torch.full((7, 7), 0.1)
    chances[0, 1], chances[2, 1], chances[3, 2], chances[0, 2], chances[5, 6] = 0.9, 0.8, 0.7, 0.5, 0.3
    children, parents, depth = spanning_trees(chances[batch.subjects, batch.objects], batch)
    assert (dict(zip(children.tolist(), parents.tolist(), strict=True)), depth) == (
        {0: 1, 1: 2, 3: 2, 6: 5},
        2,
    )


def test_a_tree_lstm_along_a_chain_is_an_lstm():
    tree, chain, inputs = TreeLstm(3, 4), torch.nn.LSTM(3, 4), torch.randn(5, 3)

    def gates(three, keep):
        write, show, candidate = three.chunk(3)
        return torch.cat([write, keep, candidate, show])

    chain.load_state_dict(
        {
            "weight_ih_l0": gates(tree.from_input.weight, tree.keep_input.weight),
            "bias_ih_l0": gates(tree.from_input.bias, tree.keep_input.bias),
            "weight_hh_l0": gates(tree.from_senders.weight, tree.keep_sender.weight),
            "bias_hh_l0": torch.zeros(16),
        }
    )
    assert torch.allclose(tree(inputs, torch.arange(4), torch.arange(1, 5), 4), chain(inputs)[0], atol=1e-5)


def test_a_sample_of_the_pairs_keeps_the_annotated_ones_and_the_share_that_is_related():
    torch.manual_seed(0)
    batch, counts = batch_of(cups(101)), torch.zeros(10_100, 2)
    counts[::101, 1] = 1
    some, targets = sampled(batch, Targets(counts, torch.zeros(101)), 0.15)
    assert len(some.subjects) == pytest.approx(1600, rel=0.1)
    assert (targets.weights * targets.predicates[:, 1]).mean().item() == pytest.approx(100 / 10_100)
    assert targets.weights.mean().item() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    "name", [name for name in NETWORKS if network_named(name, {})[0].unrelated_share < 1]
)
def test_a_network_that_trains_on_a_sample_cannot_tell_which_pairs_were_left_out(name):
    batch, (kind, options), kept = batch_of(regions(True)), network_named(name, {}), torch.tensor([1, 2])
    network = kind(SIZES, options).eval()
    whole, part = network(batch), network(batch.with_pairs(kept))
    assert torch.allclose(whole.predicates[kept], part.predicates, atol=1e-5)
    assert torch.allclose(whole.related[kept], part.related, atol=1e-5)


def test_a_batch_without_annotations_has_no_contrast_to_learn():
    batch, output = batch_of(cups(2)), Output(torch.zeros(2, 2, requires_grad=True), torch.zeros(2))
    loss = EnergyLoss(SIZES)(batch, output, Targets(torch.zeros(2, 2), batch.labels.argmax(1)))
    assert loss.isfinite()
    assert not torch.autograd.grad(loss, output.predicates)[0].any()


def test_the_energy_alone_teaches_the_true_predicate():
    torch.manual_seed(0)
    batch, counts = batch_of(*[replace(cups(2), labels=["cup", "table"])] * 16), torch.zeros(32, 2)
    counts[::2, 1] = 1
    loss, logits = EnergyLoss(SIZES), torch.tensor([1.0, 0], requires_grad=True)
    adam = torch.optim.Adam([{"params": loss.parameters(), "lr": 0.005}, {"params": [logits], "lr": 0.05}])
    for _ in range(40):
        adam.zero_grad()
        loss(
            batch, Output(logits.expand(32, 2), torch.zeros(32)), Targets(counts, batch.labels.argmax(1))
        ).backward()
        adam.step()
    assert logits[1] > logits[0] + 1
