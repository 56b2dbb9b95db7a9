import math

import numpy as np
import pytest
import torch

from discovery.perception.infograph import infograph_loss
from discovery.perception.representation import graph_vectors, node_features
from discovery.scenes import Box, SceneGraph, SceneObject, SceneRelation
from tests.discovery.perception.models import encoded, with_red

LEFT, RIGHT = Box(0, 0, 0.3, 1), Box(0.7, 0, 1, 1)


def pair(first, second):
    objects = SceneObject(first, LEFT), SceneObject(second, RIGHT)
    return SceneGraph(objects, (SceneRelation(0, "next to", 1),))


def test_each_node_is_described_by_its_own_region():
    images = [encoded(with_red(box)) for box in [(20, 50, 100, 150), (300, 50, 380, 150)]]
    first, second = node_features(images, [pair("a", "b")] * 2)
    assert first.shape == (4, 512)
    assert first[1] @ second[2] > first[1] @ second[1] + 0.2
    # The relation's union box is the whole picture here.
    assert first[3] == pytest.approx(first[0])


def test_loss_has_the_published_form():
    nodes, wholes = torch.tensor([[1.0], [2.0]]), torch.tensor([[1.0], [-1.0]])

    def softplus(x):
        return math.log1p(math.exp(x))

    expected = (softplus(-1) + softplus(2)) / 2 + (softplus(2) + softplus(-1)) / 2
    assert infograph_loss(nodes, wholes, torch.eye(2)).item() == pytest.approx(expected)


def test_vectors_group_graphs_by_their_words_and_repeat_with_the_seed():
    graphs = [pair("bed", "lamp"), pair("sink", "toilet")] * 10 + [SceneGraph()]
    random = np.random.default_rng(0)
    features = [random.normal(0, 0.1, (4 if it.objects else 1, 16)) for it in graphs]
    vectors = graph_vectors(graphs, features, seed=1)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    likeness = vectors[:20] @ vectors[0]
    assert likeness[::2].min() > likeness[1::2].max()
    untrained = graph_vectors(graphs, features, seed=1, epochs=0)
    assert vectors[0] @ vectors[1] < untrained[0] @ untrained[1] - 0.2
    assert graph_vectors(graphs, features, seed=1) == pytest.approx(vectors, abs=1e-4)
