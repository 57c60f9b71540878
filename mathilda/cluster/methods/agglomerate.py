"""Clusters built by merging the nearest two, again and again."""

from mathilda.cluster.gaps import MAX_EDGE_LENGTH, cut_line, cut_tree
from mathilda.cluster.method import Method, Mode
from mathilda.cluster.options import Option, one_of

LINKAGE = Option(
    "ClusterDissimilarityFunction",
    one_of("Single"),
    "how far apart two clusters are",
    default="Single",
    aliases=("Linkage",),
)

METHOD = Method(
    "Agglomerate",
    "merges the nearest clusters until the count is reached",
    cut_tree,
    Mode.ANY,
    (LINKAGE, MAX_EDGE_LENGTH),
    shortcut=cut_line,
)
