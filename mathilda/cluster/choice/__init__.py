"""How the default method chooses its clusters: it parts the data where a valley of low density runs through it.

search             the choice among the answers below
survey             the sample that stands for large data, and the way back from it
terrain, chart     densities and links between neighbours; a few coordinates for any space
groups, valleys    merged elements; the evidence for a valley between two groups
merging            groups merged from the peaks down
leakage            the judge among partitions with one count
clouds             normal clouds, which overlap with no valley between them
criteria           the choice under a criterion of the user's
"""

from dataclasses import replace

from mathilda.cluster.gaps import cut_tree
from mathilda.cluster.method import Clustering, Count, Request
from mathilda.cluster.spaces.base import Space


def choose(space: Space, request: Request) -> Clustering:
    """The default method's clusters of two or more distinct elements. Few elements need none of the search."""
    if request.criterion is None and space.is_few:
        return replace(cut_tree(space, request), method="Agglomerate")
    from mathilda.cluster.choice.search import search

    return search(space, request)


def settled_count(space: Space, request: Request) -> int:
    """The number of clusters for a method that has no count of its own, and takes the default method's."""
    return request.count.settle(
        lambda: int(choose(space, replace(request, count=Count(), options={})).labels.max()) + 1
    )
