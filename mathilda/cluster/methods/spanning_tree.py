"""Clusters as the pieces of a minimum spanning tree."""

from mathilda.cluster.gaps import MAX_EDGE_LENGTH, cut_line, cut_tree
from mathilda.cluster.method import Method, Mode

METHOD = Method(
    "SpanningTree",
    "cuts the longest edges of the minimum spanning tree",
    cut_tree,
    Mode.ANY,
    (MAX_EDGE_LENGTH,),
    shortcut=cut_line,
)
