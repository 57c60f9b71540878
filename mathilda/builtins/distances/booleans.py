"""Dissimilarities of Boolean vectors"""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, NamedTuple, TypeAlias

from mathilda.evaluator import Decline, Kind, builtin
from mathilda.expr import FALSE, TRUE, Value, is_list, plain_list
from mathilda.numeric.tower import exact

_TRUTHS: dict[Value, bool] = {TRUE: True, 1: True, FALSE: False, 0: False}


def _truths(value: Value) -> list[bool] | None:
    if is_list(vector := plain_list(value)) and all(item in _TRUTHS for item in vector.args):
        return [_TRUTHS[item] for item in vector.args]
    return None


Truths: TypeAlias = Annotated[list[bool], Kind("bvec", "a list of True and False, or of 0 and 1", _truths)]


class _Places(NamedTuple):
    """How many places are true in both vectors, in the first alone, in the second alone and in neither."""

    both: int
    first: int
    second: int
    neither: int

    @property
    def differing(self) -> int:
        return self.first + self.second


def _dissimilarity(name: str, ratio: Callable[[_Places], tuple[int, int]], meaning: str, example: str) -> None:
    def measure(u: Truths, v: Truths) -> Value:
        if len(u) != len(v):
            raise Decline("nosim", f"The vectors should be equally long, and have {len(u)} and {len(v)} elements.")
        pairs = Counter(zip(u, v))
        part, whole = ratio(_Places(pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False]))
        return part and exact(Fraction(part, whole))

    usage = f"`{name}[u, v]`, for vectors of `True` and `False` or of 1 and 0, is\n{meaning}."
    builtin(name, doc=f"{usage}\n\n>> {name}[{{1, 1, 0, 0, 1, 0, 1}}, {{1, 0, 1, 0, 1, 0, 0}}]\n{example}")(measure)


_dissimilarity(
    "JaccardDissimilarity",
    lambda n: (n.differing, n.differing + n.both),
    "the share that differ among the places where either is true",
    "3/5",
)
_dissimilarity(
    "DiceDissimilarity",
    lambda n: (n.differing, n.differing + 2 * n.both),
    "like `JaccardDissimilarity`, with the places where both are true counted twice",
    "3/7",
)
_dissimilarity(
    "SokalSneathDissimilarity",
    lambda n: (2 * n.differing, 2 * n.differing + n.both),
    "like `JaccardDissimilarity`, with the places that differ counted twice",
    "3/4",
)
_dissimilarity(
    "MatchingDissimilarity",
    lambda n: (n.differing, sum(n)),
    "the share of all places that differ",
    "3/7",
)
_dissimilarity(
    "RogersTanimotoDissimilarity",
    lambda n: (2 * n.differing, sum(n) + n.differing),
    "like `MatchingDissimilarity`, with the places that differ counted twice",
    "3/5",
)
_dissimilarity(
    "RussellRaoDissimilarity",
    lambda n: (sum(n) - n.both, sum(n)),
    "the share of all places where either is false",
    "5/7",
)
_dissimilarity(
    "YuleDissimilarity",
    lambda n: (2 * n.first * n.second, n.first * n.second + n.both * n.neither),
    "1 less Yule's coefficient of association, from 0 to 2",
    "2/3",
)
