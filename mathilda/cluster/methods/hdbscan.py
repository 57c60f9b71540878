"""Clusters as the dense regions that last longest as the radius shrinks (Campello, Moulavi and Sander 2013)."""

import numpy as np

from mathilda.cluster.density.bandwidth import natural_sizes
from mathilda.cluster.density.condensed import CondensedTree
from mathilda.cluster.method import NOISE, Clustering, Method, Mode, Request
from mathilda.cluster.options import Option, whole_number
from mathilda.cluster.spaces.base import Space

MIN_CLUSTER_SIZE = Option("MinClusterSize", whole_number(2), "the fewest elements in a cluster; by default Sqrt[n]")
MIN_POINTS = Option(
    "MinPoints",
    whole_number(1),
    "how many elements, itself included, measure a density; by default a given least size, or about Sqrt[n]/2",
)


def hdbscan(space: Space, request: Request) -> Clustering:
    """Choose clusters by excess of mass, at the cost of the core lengths and one spanning tree."""
    given = request.options[MIN_CLUSTER_SIZE.name]
    size, points = (given, given) if given else natural_sizes(space)
    points = request.options[MIN_POINTS.name] or points
    settings = {MIN_CLUSTER_SIZE.name: size, MIN_POINTS.name: points}
    if size > space.mass:
        return Clustering(np.full(len(space), NOISE), options=settings)
    return Clustering(CondensedTree(space, size, points).stable_labels(), options=settings)


METHOD = Method(
    "HDBSCAN",
    "keeps the dense regions that persist over the widest range of radii, and leaves the rest as noise",
    hdbscan,
    Mode.AUTOMATIC,
    (MIN_CLUSTER_SIZE, MIN_POINTS),
)
