"""Matchers, and the ways to share out a list of arguments among them.

A matcher writes what it binds into a frame. Where it may match in several ways it is a generator that yields once for
each. Analysis knows which occurrence of a name comes first, so backtracking has nothing to undo.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from mathilda.evaluator.frames import Frame, Run
from mathilda.expr import Expr, S, Value

Test: TypeAlias = Callable[[Any, Frame], bool]
Search: TypeAlias = Callable[[Any, Frame], Iterable[None]]

MANY = sys.maxsize // 2**20
ONCE = (None,)
_SEQUENCE = S.Sequence


class Matcher(NamedTuple):
    """`test` is there if nothing can backtrack. Unless `single`, it is given a Run of `least` to `most` arguments."""

    search: Search
    test: Test | None = None
    single: bool = True
    least: int = 1
    most: int = 1
    longest: bool = False
    insists: bool = False  # whether its liking for long or short runs comes before that of earlier matchers
    alone: Search | None = None  # the same search for a run of one, given its argument
    place: int | None = None  # where it binds whatever it is given, if that is all it does


def anything(value: Value, frame: Frame) -> bool:
    return True


def tested(test: Test, **shape: Any) -> Matcher:
    return Matcher(lambda value, frame: ONCE if test(value, frame) else (), test, **shape)


def followed_by(matcher: Matcher, then: Test) -> Matcher:
    """The matcher, of whose matches only those count that pass a further test."""
    if (first := matcher.test) is not None:
        both: Test = then if first is anything else lambda value, frame: first(value, frame) and then(value, frame)
        return matcher._replace(search=tested(both).search, test=both, alone=None, place=None)
    search = matcher.search
    return matcher._replace(
        search=lambda value, frame: (None for _ in search(value, frame) if then(value, frame)), alone=None
    )


def on_runs(matcher: Matcher, flat_head: Value | None = None) -> Matcher:
    """A matcher of single values as one of runs. Under a Flat head, a longer run stands for a call of that head."""
    if not matcher.single:
        return matcher
    search, head = matcher.search, flat_head or _SEQUENCE
    return Matcher(
        lambda run, frame: search(run.args[0] if len(run.args) == 1 else Expr(head, run.args), frame),
        single=False,
        most=MANY if flat_head else 1,
        alone=search,
    )


def in_sequence(matchers: Sequence[Matcher]) -> Matcher:
    """A matcher of Python sequences of arguments, in order."""
    least, most = sum(each.least for each in matchers), sum(each.most for each in matchers)
    if all(each.single and each.test for each in matchers):
        return tested(_each_passes(matchers), least=least, most=most)
    if len(matchers) == 1 and matchers[0].single:
        search = matchers[0].search
        return Matcher(lambda args, frame: search(args[0], frame) if len(args) == 1 else ())
    elastic = [index for index, each in enumerate(matchers) if each.least < each.most]
    if any(matchers[index].insists for index in elastic[1:]):
        first = next(index for index in elastic if matchers[index].insists)
        return Matcher(_size_first(matchers[:first], matchers[first], matchers[first + 1 :]), None, True, least, most)
    rest: Any = _nothing_left
    for index in reversed(range(len(matchers))):
        rest = _step(matchers[index], matchers[index + 1 :], rest)
    return Matcher(
        lambda args, frame: rest(args, 0, frame) if least <= len(args) <= most else (), None, True, least, most
    )


def _size_first(before: Sequence[Matcher], matcher: Matcher, after: Sequence[Matcher]) -> Search:
    """Settle how many arguments one matcher takes, and only then share out the others."""
    sizes = _sizes(matcher, [*before, *after])
    taking = lru_cache(maxsize=256)(
        lambda size: in_sequence([*before, matcher._replace(least=size, most=size), *after])
    )
    return lambda args, frame: (None for size in sizes(len(args)) for _ in taking(size).search(args, frame))


def _each_passes(matchers: Sequence[Matcher]) -> Test:
    count = len(matchers)
    needed: list[Any] = [
        (index, each.place, each.test) for index, each in enumerate(matchers) if each.test is not anything
    ]

    def test_all(args: Sequence[Value], frame: Frame) -> bool:
        if len(args) != count:
            return False
        for index, place, test in needed:
            if place is not None:
                frame[place] = args[index]
            elif not test(args[index], frame):
                return False
        return True

    return test_all


def _nothing_left(args: Sequence[Value], start: int, frame: Frame) -> Iterable[None]:
    return ONCE


def _sizes(matcher: Matcher, later: Sequence[Matcher]) -> Callable[[int], Sequence[int]]:
    """How many of so many arguments a matcher may take, in the order to try, leaving the later ones their due."""
    least, most, step = matcher.least, matcher.most, -1 if matcher.longest else 1
    later_least, later_most = sum(each.least for each in later), sum(each.most for each in later)
    return lru_cache(maxsize=256)(
        lambda room: range(max(least, room - later_most), min(most, room - later_least) + 1)[::step]
    )


def _step(matcher: Matcher, later: Sequence[Matcher], rest: Any) -> Any:
    """What matches the arguments from `start` on, by one matcher and then the rest."""
    search, test, place, sizes = matcher.search, matcher.test, matcher.place, _sizes(matcher, later)

    def one_bound(args: Sequence[Value], start: int, frame: Any) -> Any:
        frame[place] = args[start]
        return rest(args, start + 1, frame)

    def one_tested(args: Sequence[Value], start: int, frame: Frame) -> Any:
        return rest(args, start + 1, frame) if test and test(args[start], frame) else ()

    def one_searched(args: Sequence[Value], start: int, frame: Frame) -> Iterator[None]:
        for _ in search(args[start], frame):
            yield from rest(args, start + 1, frame)

    def all_bound(args: Sequence[Value], start: int, frame: Any) -> Iterable[None]:
        frame[place] = Run(_SEQUENCE, args[start:]) if len(args) - start != 1 else args[start]
        return ONCE

    def several(args: Sequence[Value], start: int, frame: Frame) -> Iterator[None]:
        for size in sizes(len(args) - start):
            if place is not None:
                frame[place] = Run(_SEQUENCE, args[start : start + size]) if size != 1 else args[start]
            elif test is None:
                for _ in search(Run(_SEQUENCE, args[start : start + size]), frame):
                    yield from rest(args, start + size, frame)
                continue
            elif test is not anything and not test(Run(_SEQUENCE, args[start : start + size]), frame):
                continue
            yield from rest(args, start + size, frame)

    if matcher.single:
        return one_bound if place is not None else one_tested if test else one_searched
    return all_bound if place is not None and not later else several


def in_any_order(matchers: Sequence[Matcher]) -> Matcher:
    """A matcher of Python sequences of arguments, as an Orderless head takes them."""
    least, most = sum(each.least for each in matchers), sum(each.most for each in matchers)
    rest: Search = _all_taken
    if ends_in_a_run := bool(matchers) and not matchers[-1].single:
        rest = _remainder(matchers[-1])
    for index in reversed(range(len(matchers) - ends_in_a_run)):
        rest = _choice(matchers[index], matchers[index + 1 :], rest)
    return Matcher(lambda args, frame: rest(args, frame) if least <= len(args) <= most else (), None, True, least, most)


def _all_taken(pool: Sequence[Value], frame: Frame) -> Iterable[None]:
    return ONCE


def _remainder(matcher: Matcher) -> Search:
    search, alone = matcher.search, matcher.alone
    return lambda pool, frame: (
        alone(pool[0], frame) if alone and len(pool) == 1 else search(Run(_SEQUENCE, pool), frame)
    )


def _choice(matcher: Matcher, later: Sequence[Matcher], rest: Search) -> Search:
    search, sizes = matcher.search, _sizes(matcher, later)
    one = search if matcher.single else matcher.alone

    def choose(pool: Sequence[Value], frame: Frame) -> Iterator[None]:
        for size in sizes(len(pool)):
            if size == 1 and one:
                for index, arg in enumerate(pool):
                    for _ in one(arg, frame):
                        yield from rest([*pool[:index], *pool[index + 1 :]], frame)
                continue
            for chosen in combinations(range(len(pool)), size):
                for _ in search(Run(_SEQUENCE, [pool[i] for i in chosen]), frame):
                    yield from rest([arg for i, arg in enumerate(pool) if i not in chosen], frame)

    return choose
