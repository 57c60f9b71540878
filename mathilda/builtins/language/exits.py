"""Leaving early, collecting and timing"""

import threading
import time
from collections.abc import Callable, Hashable, Sequence

from mathilda.evaluator import A, Code, Decline, Evaluator, Frame, Scope, builtin, form, predicate
from mathilda.evaluator.signals import Abort, Signal, Throw
from mathilda.expr import ABORTED, INFINITY, NONE, Real, S, Value, call, is_list, key, one_or_many, same, unkey
from mathilda.numeric.tower import exact
from mathilda.syntax import short_form


@builtin("Throw")
def throw(value: Value, tag: Value | None = None) -> Value:
    """`Throw[x]` leaves for the nearest `Catch`, and `Throw[x, tag]` for the nearest whose pattern the tag matches.

    >> Catch[Scan[If[# > 1, Throw[#]] &, {1, 2, 3}]]
    2
    """
    raise Throw(value, tag)


@form("Catch", A.HOLD_FIRST)
def catch(scope: Scope, body: Value, pattern: Value | None = None, function: Value | None = None) -> Code:
    """`Catch[x]` gives what is thrown while `x` is evaluated. `Catch[x, pattern, f]` gives `f[value, tag]`.

    >> Catch[Throw[1, "found"], _String, f]
    f[1, "found"]
    """
    ev, evaluate = scope.ev, scope.compile(body)
    others = scope.gather([part for part in (pattern, function) if part is not None])

    def run(frame: Frame) -> Value:
        try:
            return evaluate(frame)
        except Throw as thrown:
            given, tag = others(frame), thrown.tag
            if tag is None and not given:
                return thrown.value
            if tag is None or not given or not predicate(ev, given[0])(tag):
                raise
            return ev.call(given[1], thrown.value, tag) if given[1:] else thrown.value

    return run


@builtin("Abort")
def abort() -> Value:
    """`Abort[]` ends the whole evaluation, which gives `$Aborted`.

    >> CheckAbort[Abort[]; "finished", "aborted"]
    "aborted"
    """
    raise Abort


@builtin("CheckAbort", A.HOLD_ALL)
def check_abort(ev: Evaluator, body: Value, otherwise: Value) -> Value:
    """`CheckAbort[x, y]` gives `x`, or `y` if its evaluation calls `Abort`.

    >> CheckAbort[1 + 1, "aborted"]
    2
    """
    try:
        return ev.evaluate(body)
    except Abort:
        return otherwise


@builtin("Exit", doc="`Exit[n]` ends the program, with the status `n` or 0.")
@builtin("Quit", doc="`Quit[n]` is `Exit[n]`.")
def exit_(status: int = 0) -> Value:
    raise SystemExit(status % 256)


class _Harvest:
    """What one `Reap` has been given: for each of its patterns, the values under each tag."""

    def __init__(self, ev: Evaluator, patterns: Sequence[Value]) -> None:
        self.bins: list[tuple[Callable[[Value], bool], dict[Hashable, list[Value]]]] = [
            (predicate(ev, pattern), {}) for pattern in patterns
        ]

    def take(self, value: Value, tag: Value) -> bool:
        taken = False
        for matches, sown in self.bins:
            if matches(tag):
                sown.setdefault(key(tag), []).append(value)
                taken = True
        return taken


def _harvests() -> list[_Harvest]:
    return []


@builtin("Sow")
def sow(ev: Evaluator, value: Value, tags: Value = NONE) -> Value:
    """`Sow[x]` gives `x` to the nearest `Reap`, and `Sow[x, tag]` to the nearest whose pattern the tag matches.

    >> Reap[Sow[1, "a"]; Sow[2, "b"]; Sow[3, "a"], _, Rule][[2]]
    {"a" -> {1, 3}, "b" -> {2}}
    """
    for tag in (tags,) if tags is NONE else one_or_many(tags):
        for harvest in reversed(ev.state(_harvests)):
            if harvest.take(value, tag):
                break
    return value


@form("Reap", A.HOLD_FIRST)
def reap(scope: Scope, body: Value, patterns: Value = call(S.Blank), function: Value | None = None) -> Code:  # noqa: B008
    """`Reap[x]` gives `x` and the lists of values sown, one for each tag. `Reap[x, pattern, f]` gives `f[tag, values]`.

    >> Reap[Sow[1]; Sow[2]; "done"]
    {"done", {{1, 2}}}
    """
    ev, evaluate, wanted = scope.ev, scope.compile(body), scope.compile(patterns)
    combiner = None if function is None else scope.compile(function)

    def run(frame: Frame) -> Value:
        def gathered(tag: Hashable, values: list[Value]) -> Value:
            return ev.call(combiner(frame), unkey(tag), ev.list_of(values)) if combiner else ev.list_of(values)

        given, open_harvests = wanted(frame), ev.state(_harvests)
        open_harvests.append(harvest := _Harvest(ev, one_or_many(given)))
        try:
            result = evaluate(frame)
        finally:
            open_harvests.pop()
        lists: list[Value] = [ev.list_of([gathered(*each) for each in sown.items()]) for _, sown in harvest.bins]
        return ev.list_of([result, ev.list_of(lists) if is_list(given) else lists[0]])

    return run


def _timed(ev: Evaluator, body: Value, clock: Callable[[], float]) -> list[Value]:
    start = clock()
    result = ev.evaluate(body)
    return [round(clock() - start, 6), result]


@builtin("AbsoluteTiming", A.HOLD_ALL | A.SEQUENCE_HOLD)
def absolute_timing(ev: Evaluator, body: Value) -> list[Value]:
    """`AbsoluteTiming[x]` gives the seconds that `x` takes by the clock, and its value.

    >> Last[AbsoluteTiming[1 + 1]]
    2
    """
    return _timed(ev, body, time.perf_counter)


@builtin("Timing", A.HOLD_ALL | A.SEQUENCE_HOLD)
def timing(ev: Evaluator, body: Value) -> list[Value]:
    """`Timing[x]` gives the seconds of processor time that `x` takes, and its value.

    >> Last[Timing[1 + 1]]
    2
    """
    return _timed(ev, body, time.process_time)


@builtin("TimeConstrained", A.HOLD_ALL)
def time_constrained(ev: Evaluator, body: Value, limit: Value, otherwise: Value = ABORTED) -> Value:
    """`TimeConstrained[x, seconds, y]` gives `x` if it is done in time, and otherwise `y` or `$Aborted`.

    >> TimeConstrained[While[True], 0.05, "too slow"]
    "too slow"
    """
    import ctypes

    class OutOfTime(Signal):
        pass

    if same(seconds := ev.evaluate(limit), INFINITY):
        return body
    if not isinstance(seconds, Real) or not 0 < exact(seconds) < threading.TIMEOUT_MAX:
        raise Decline("timc", f"The time, {short_form(seconds)}, should be a positive number of seconds.")
    thread, interrupt = ctypes.c_ulong(threading.get_ident()), ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(float(exact(seconds)), interrupt, (thread, ctypes.py_object(OutOfTime)))
    try:
        try:
            timer.start()
            return ev.evaluate(body)
        finally:
            timer.cancel()
            timer.join()
    except OutOfTime:
        return otherwise
