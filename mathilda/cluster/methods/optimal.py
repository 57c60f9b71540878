"""Clusters with the least possible sum of squares."""

from mathilda.cluster.centres.lloyd import means_of
from mathilda.cluster.centres.optimum import best_partition
from mathilda.cluster.method import Clustering, Method, Mode, Needs, Request
from mathilda.cluster.spaces.vectors import VectorSpace


def least_squares(space: VectorSpace, request: Request) -> Clustering:
    """The proven optimum, with its means."""
    labels = best_partition(space, request.count.n)
    return Clustering(labels, centres=space.frame.elements(means_of(space, labels)))


METHOD = Method(
    "Optimal",
    "finds the proven minimum of the within-cluster sum of squares",
    least_squares,
    Mode.EXACTLY,
    needs=Needs.EUCLIDEAN,
)
