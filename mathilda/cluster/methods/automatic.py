"""The default method."""

from dataclasses import replace

from mathilda.cluster.gaps import cut_tree
from mathilda.cluster.method import Clustering, Method, Mode, Request
from mathilda.cluster.spaces.base import Space


def choose(space: Space, request: Request) -> Clustering:
    """Single linkage under the gap rule."""
    return replace(cut_tree(space, request), method="Agglomerate")


METHOD = Method("Automatic", "chooses the method and the count from the data", choose, Mode.ANY)
