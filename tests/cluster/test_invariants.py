"""What holds for every row of the method table."""

import numpy as np
import pytest

from mathilda.cluster import Count, Mode, all_methods, find_clusters, function_space, string_space, vector_space
from mathilda.cluster.method import Needs

METHODS = all_methods()
REQUESTS = [(name, mode) for name, method in METHODS.items() for mode in method.modes]
pytestmark = pytest.mark.parametrize(("method", "mode"), REQUESTS, ids=lambda value: getattr(value, "name", value))


@pytest.fixture(params=[(12, 1), (24, 2), (24, 3)], ids=str)
def points(request):
    size, dimension = request.param
    rng = np.random.default_rng(size + dimension)
    return rng.normal(size=(size, dimension)) + 9 * (np.arange(size) % 3)[:, None]


def labels(data, method, mode, n=3, distance=None):
    return find_clusters(vector_space(data, distance), Count(mode, n), method).labels.tolist()


def in_first_occurrence_order(values):
    numbers = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]


def test_partition_keeps_equal_elements_together(method, mode, points):
    data = np.concatenate([points, points[::5]])
    before = data.copy()
    found = labels(data, method, mode)
    assert found == in_first_occurrence_order(found)
    assert found[len(points) :] == found[: len(points) : 5]
    assert (data == before).all()


def test_the_count_is_obeyed(method, mode, points):
    data = np.repeat(points[:7], 2, axis=0)
    for n in (1, 2, 5, 7, 9):
        clusters = len(set(labels(data, method, mode, n)))
        assert clusters == min(n, 7) if mode is Mode.EXACTLY else clusters <= (n if mode is Mode.UP_TO else 7)


def test_row_order_changes_nothing(method, mode, points):
    order = np.random.default_rng(0).permutation(len(points))
    shuffled = np.array(labels(points, method, mode))[order]
    assert labels(points[order], method, mode) == in_first_occurrence_order(shuffled)


@pytest.mark.parametrize("distance", ["EuclideanDistance", "ManhattanDistance"])
def test_shift_and_unit_change_nothing(method, mode, points, distance):
    expected = labels(points, method, mode, distance=distance)
    for moved in (points + 1e6, points * 1e-7, points * 1e200):
        assert labels(moved, method, mode, distance=distance) == expected


def test_squaring_changes_nothing(method, mode, points):
    assert labels(points, method, mode, distance="SquaredEuclideanDistance") == labels(points, method, mode)


def test_thread_count_changes_nothing(method, mode, monkeypatch):
    size = 24 if method == "Optimal" else 1500
    data = np.round(np.random.default_rng(3).normal(size=(size, 2)) + 7 * (np.arange(size) % 2)[:, None], 1)
    answers = []
    for threads in ("1", "3"):
        monkeypatch.setenv("MATHILDA_THREADS", threads)
        answers.append(labels(data, method, mode))
    assert answers[0] == answers[1]


def test_tiny_data(method, mode):
    assert labels([[4, 2]], method, mode) == [0]
    assert labels([[4, 2]] * 30, method, mode) == [0] * 30
    assert labels([[4, 2], [0, 1]], method, mode) in ([[0, 1]] if mode is Mode.EXACTLY else [[0, 0], [0, 1]])


def test_numbers_agree_with_vectors_of_one(method, mode, points):
    assert labels(points[:, 0], method, mode) == labels(points[:, :1], method, mode)


def test_distances_alone_are_enough(method, mode):
    if METHODS[method].needs is not Needs.DISTANCES:
        pytest.skip("needs coordinates")
    words = ["stone", "stones", "river", "rover", "stone", "rivers", "atone"]
    for space in (string_space(words), function_space(words, lambda i, j: len(set(words[i]) ^ set(words[j])))):
        found = find_clusters(space, Count(mode, 2), method).labels.tolist()
        assert found == in_first_occurrence_order(found)
        assert found[0] == found[4]
