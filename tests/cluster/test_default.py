"""The default method, on generated data whose clusters are known."""

import math
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score

from mathilda.cluster import Count, Mode, find_clusters, function_space, string_space, vector_space
from mathilda.cluster.choice import settled_count
from mathilda.cluster.choice.merging import merge_smallest
from mathilda.cluster.measurements import CRITERIA
from mathilda.cluster.method import Request


@pytest.fixture
def rng():
    return np.random.default_rng(2024)


def clouds(rng, centres, sizes, deviations=1.0):
    truth = np.arange(len(centres)).repeat(sizes)
    spreads = np.broadcast_to(deviations, len(centres))[truth, None]
    return np.array(centres, float)[truth] + spreads * rng.normal(size=(len(truth), len(centres[0]))), truth


def labels(points, count=None, **settings):
    return find_clusters(vector_space(points), count and Count(Mode.EXACTLY, count), **settings).labels


def three(rng):
    return clouds(rng, [[0, 0], [12, 0], [5, 12]], 50)


SHAPES = {
    "touching": lambda rng: clouds(rng, [[5 * (i // 4), 5 * (i % 4)] for i in range(16)], 150),
    "unequal sizes": lambda rng: clouds(rng, [[0, 0], [12, 0]], [2000, 25]),
    "unequal densities": lambda rng: clouds(rng, [[0, 0], [10, 0]], [500, 100], [0.001, 1]),
    "tiny": lambda rng: clouds(rng, [[30 * (i // 5), 30 * (i % 5)] for i in range(25)], 3),
    "100 dimensions": lambda rng: clouds(rng, 9 * np.eye(100)[:4], 60),
    "moons": lambda rng: make_moons(500, noise=0.07, random_state=10),
    "circles": lambda rng: make_circles(600, noise=0.05, factor=0.5, random_state=10),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_it_finds_the_clusters_with_and_without_their_count(shape, rng):
    points, truth = SHAPES[shape](rng)
    assert adjusted_rand_score(truth, labels(points)) > 0.9
    assert adjusted_rand_score(truth, labels(points, int(truth.max()) + 1)) > 0.9


SHAPELESS = {
    "normal": lambda rng: rng.normal(size=(500, 3)),
    "uniform": lambda rng: rng.random((500, 2)),
    "uniform line": lambda rng: rng.random(500),
    "skewed": lambda rng: rng.exponential(size=(500, 2)),
    "long tails": lambda rng: rng.lognormal(0, 0.7, (600, 5)).clip(0, 6),
    "even": lambda rng: np.arange(100),
    "grid": lambda rng: np.indices((15, 15)).reshape(2, -1).T,
    "rounded": lambda rng: rng.normal(0, 3, (3000, 2)).round(),
    "dice": lambda rng: rng.integers(1, 7, 300),
    "repeated rows": lambda rng: rng.normal(size=(100, 2)).repeat(10, axis=0),
}


@pytest.mark.parametrize("shape", SHAPELESS)
def test_no_structure_is_one_cluster(shape, rng):
    assert not labels(SHAPELESS[shape](rng)).any()


def test_up_to_twenty_elements_it_is_agglomerate(rng):
    points = rng.standard_cauchy((20, 2))
    answer = find_clusters(vector_space(points))
    assert answer.method == "Agglomerate"
    assert answer.labels.tolist() == labels(points, method="Agglomerate").tolist()


def test_evenly_spaced_bursts():
    times = [1_700_000_000 + 86_400 * day + 10 * i + i % 3 for day in range(3) for i in range(8)]
    assert labels(times).tolist() == [0] * 8 + [1] * 8 + [2] * 8


def test_a_few_values_with_many_copies():
    assert labels([0, 100] * 30).tolist() == [0, 1] * 30
    assert labels([0, 1, 100, 101] * 30).tolist() == [0, 0, 1, 1] * 30


def test_a_stray_joins_the_nearest_cluster_unless_it_is_far(rng):
    points, truth = three(rng)
    assert labels(np.r_[points, [[-5, 0], [80, 80]]]).tolist() == [*truth, 0, 3]


def test_crossing_clouds_have_no_valley_but_are_told_apart(rng):
    points = rng.normal(size=(600, 2)) * np.repeat([[10, 0.2], [0.2, 10]], 300, axis=0)
    answer = find_clusters(vector_space(points))
    assert answer.method == "GaussianMixture"
    assert adjusted_rand_score(np.arange(600) // 300, answer.labels) > 0.85


def test_given_their_count_crossing_clouds_are_still_told_apart(rng):
    points = rng.normal(size=(600, 2)) * np.repeat([[10, 0.2], [0.2, 10]], 300, axis=0)
    assert adjusted_rand_score(np.arange(600) // 300, labels(points, 2)) > 0.85


def test_a_count_is_not_spent_on_strays(rng):
    points, truth = clouds(rng, [[0, 0], [5, 0], [2, 5], [60, 60], [-60, 60], [60, -60]], [100] * 3 + [3] * 3)
    assert adjusted_rand_score(truth[:300], labels(points, 3)[:300]) > 0.9


def test_a_count_mostly_parts_moons_that_touch():
    draws = [make_moons(300, noise=0.12, random_state=100 + seed) for seed in range(10)]
    assert sum(adjusted_rand_score(truth, labels(points, 2)) > 0.9 for points, truth in draws) >= 8


def test_the_smallest_group_merges_first_along_its_shortest_edge():
    tree = vector_space([0, 1, 3, 10, 14, 19, 100]).tree
    assert merge_smallest(tree).cut(2).tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_the_method_that_it_reports_gives_the_same_clusters(rng):
    space = vector_space(SHAPES["moons"](rng)[0])
    answer = find_clusters(space)
    assert answer.method == "DensityValleys"
    assert find_clusters(space, method=answer.method).labels.tolist() == answer.labels.tolist()


@pytest.mark.parametrize("count", [1, 2, 3, 4, 17, 149, 150])
def test_counts(count, rng):
    space = vector_space(three(rng)[0])
    assert settled_count(space, Request(Count(Mode.UP_TO, count))) == min(count, 3)
    assert find_clusters(space, Count(Mode.EXACTLY, count)).labels.max() + 1 == count
    assert find_clusters(space, Count(Mode.UP_TO, count)).labels.max() + 1 == min(count, 3)


@pytest.mark.parametrize("goal", ["Speed", "Quality"])
@pytest.mark.parametrize("criterion", [None, *CRITERIA])
def test_every_criterion_and_goal_sees_plain_clusters(criterion, goal, rng):
    points, truth = three(rng)
    assert labels(points, criterion=criterion, goal=goal).tolist() == truth.tolist()


def test_a_criterion_replaces_the_valleys(rng):
    points, _ = SHAPES["moons"](rng)
    chosen = labels(points, 2, criterion="Silhouette")
    assert silhouette_score(points, chosen) > silhouette_score(points, labels(points, 2)) + 0.1


def test_misspelt_words(rng):
    words = rng.integers(ord("a"), ord("z"), (30, 12)).repeat(5, axis=0)
    words[np.arange(150), rng.integers(12, size=150)] = ord("z")
    found = find_clusters(string_space(["".join(map(chr, word)) for word in words])).labels
    assert found.tolist() == (np.arange(150) // 5).tolist()


def test_boolean_vectors(rng):
    truth = np.arange(120) // 40
    assert labels((rng.random((3, 40)) < 0.5)[truth] ^ (rng.random((120, 40)) < 0.05)).tolist() == truth.tolist()


def test_a_function_is_asked_for_no_distance_twice(rng):
    points, truth = three(rng)
    asked = []

    def distance(i, j):
        asked.append((i, j))
        return math.dist(points[i], points[j])

    assert find_clusters(function_space(range(150), distance)).labels.tolist() == truth.tolist()
    assert len(asked) == len(set(asked))


def test_a_sample_keeps_a_small_distant_cluster_and_ignores_the_order_of_rows(rng):
    points, truth = clouds(rng, [[0, 0], [5, 0], [0, 18]], [30_000, 30_000, 15])
    found, order = labels(points, goal="Speed"), rng.permutation(len(points))
    assert np.flatnonzero(found == found[-1]).tolist() == np.flatnonzero(truth == 2).tolist()
    assert adjusted_rand_score(truth, found) > 0.9
    assert adjusted_rand_score(found[order], labels(points[order], goal="Speed")) == 1


def test_small_data_compile_nothing():
    script = """
import sys, numpy
from mathilda.cluster import find_clusters, vector_space
find_clusters(vector_space(numpy.random.default_rng(0).normal(size=(150, 4))))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
