"""How the default method chooses its clusters: it parts the data where a valley of low density runs through it.

search             the choice among the answers below
survey             the sample that stands for large data, and the way back from it
terrain, chart     densities and links between neighbours; a few coordinates for any space
groups, valleys    merged elements; the evidence for a valley between two groups
    merging            groups merged from the peaks down
clouds             normal clouds, which overlap with no valley between them
criteria           the choice under a criterion of the user's
"""

from mathilda.cluster.choice.search import automatic_count, choose, part_by_valleys

__all__ = ["automatic_count", "choose", "part_by_valleys"]
