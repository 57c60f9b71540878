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

_MOST_FOR_GAPS = 20


def choose(space: Space, request: Request) -> Clustering:
    """The default method's clusters of two or more distinct elements. Few elements need none of the search."""
    if request.criterion is None and space.weights.sum() <= _MOST_FOR_GAPS:
        return replace(cut_tree(space, request), method="Agglomerate")
    from mathilda.cluster.choice.search import search

    return search(space, request)


def automatic_count(space: Space, request: Request) -> int:
    """The number of clusters that the default method finds in distinct elements when no count is given."""
    return 1 if len(space) == 1 else int(choose(space, replace(request, count=Count(), options={})).labels.max()) + 1
