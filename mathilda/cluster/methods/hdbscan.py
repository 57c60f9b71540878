"""Clusters as the dense regions that last longest as the radius shrinks (Campello, Moulavi and Sander 2013)."""

from mathilda.cluster.density.bandwidth import natural_size
from mathilda.cluster.density.condensed import stable_labels
from mathilda.cluster.method import Clustering, Method, Mode, Request
from mathilda.cluster.options import Option, whole_number
from mathilda.cluster.spaces.base import Space

MIN_CLUSTER_SIZE = Option("MinClusterSize", whole_number(2), "the fewest elements in a cluster; by default Sqrt[n]")
MIN_POINTS = Option(
    "MinPoints",
    whole_number(1),
    "how many elements, itself included, measure an element's density; by default the least cluster size",
)


def hdbscan(space: Space, request: Request) -> Clustering:
    """Choose clusters by excess of mass, at the cost of the core lengths and one spanning tree."""
    size = request.options[MIN_CLUSTER_SIZE.name] or natural_size(space)
    points = request.options[MIN_POINTS.name] or size
    return Clustering(
        stable_labels(space, size, points), options={MIN_CLUSTER_SIZE.name: size, MIN_POINTS.name: points}
    )


METHOD = Method(
    "HDBSCAN",
    "keeps the dense regions that persist over the widest range of radii, and leaves the rest as noise",
    hdbscan,
    Mode.AUTOMATIC,
    (MIN_CLUSTER_SIZE, MIN_POINTS),
)
