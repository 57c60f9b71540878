"""How the default method chooses its clusters."""

from mathilda.cluster.gaps import gap_count
from mathilda.cluster.method import Request
from mathilda.cluster.spaces.base import Space


def automatic_count(space: Space, request: Request) -> int:
    """The number of clusters that the default method finds in distinct elements when no count is given."""
    return gap_count(space)
