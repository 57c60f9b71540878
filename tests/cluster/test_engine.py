"""Checking requests, and what the engine does for every method."""

import numpy as np
import pytest

from mathilda.cluster import Count, Decline, Mode, engine, find_clusters, string_space, vector_space
from mathilda.cluster.method import NOISE, Clustering, Method, Needs


@pytest.mark.parametrize(
    ("arguments", "tag", "words"),
    [
        ({"method": "SpaningTree"}, "method", 'Did you mean "SpanningTree"'),
        ({"method": "spanningtree"}, "method", 'Did you mean "SpanningTree"'),
        ({"method": "Agglomerate", "options": {"MaxEdge": 1}}, "subopt", 'Did you mean "MaxEdgeLength"'),
        ({"method": "Agglomerate", "options": {"MaxEdgeLength": -1}}, "optval", "non-negative number"),
        ({"method": "Agglomerate", "options": {"Linkage": "Singel"}}, "optval", 'Did you mean "Single"'),
        ({"criterion": "Silouette"}, "optval", 'Did you mean "Silhouette"'),
        ({"goal": 3}, "optval", "PerformanceGoal"),
    ],
)
def test_bad_requests(arguments, tag, words):
    with pytest.raises(Decline, match=words) as refusal:
        find_clusters(vector_space([1, 2]), **arguments)
    assert refusal.value.tag == tag


@pytest.mark.parametrize("n", [0, -2, 1.5, True])
def test_bad_counts(n):
    with pytest.raises(Decline, match="whole n"):
        Count(Mode.EXACTLY, n)


@pytest.fixture
def probe(monkeypatch):
    """A method that calls its least element noise, and puts the next two together."""

    def run(space, request):
        assert space.rows.ravel().tolist() == [1.0, 5.0, 6.0, 9.0]
        return Clustering(np.array([NOISE, 1, 1, 0]), centres=np.array([[9], [5.5]]), properties={"w": space.weights})

    method = Method("Probe", "", run, Mode.AUTOMATIC, needs=Needs.EUCLIDEAN, sorts_elements=True)
    monkeypatch.setattr(engine, "find_method", lambda name: method)


def test_answers_are_spread_over_the_data(probe):
    answer = find_clusters(vector_space([6.0, 1.0, 9.0, 1.0, 5.0]))
    assert answer.method == "Probe"
    assert answer.labels.tolist() == [0, 1, 2, 1, 0]
    assert answer.centres.ravel().tolist() == [5.5, 1, 9]
    assert answer.noise.tolist() == [False, True, False, True, False]
    assert answer.properties["w"].tolist() == [1, 2, 1, 2, 1]


@pytest.mark.parametrize(
    ("space", "count", "tag"),
    [
        (vector_space([1, 2]), Count(Mode.UP_TO, 2), "mode"),
        (string_space(["a", "b"]), None, "coords"),
        (vector_space([1, 2], "CanberraDistance"), None, "dist"),
    ],
)
def test_methods_get_only_what_they_declare(probe, space, count, tag):
    with pytest.raises(Decline) as refusal:
        find_clusters(space, count)
    assert refusal.value.tag == tag
