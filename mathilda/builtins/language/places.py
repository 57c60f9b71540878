"""The places that an assignment can change: a symbol, a part of its value, a definition, or a list of places.

A container is changed in place when nothing else refers to it, which CPython's reference counts tell, and is copied
first otherwise. So no program sees a change through another name, and a loop of updates costs one copy at most.
"""

from collections.abc import Callable, Hashable, Sequence
from sys import getrefcount
from typing import Any

from mathilda.builtins.lists.parts import element, index, indices, key_named, part
from mathilda.evaluator import A, Decline, Evaluator, Frame, Scope
from mathilda.evaluator.core import splice
from mathilda.evaluator.definitions import Definition
from mathilda.evaluator.rules import RuleSet
from mathilda.expr import (
    INERT,
    LIST,
    Association,
    Compound,
    Expr,
    Packed,
    S,
    Symbol,
    Value,
    call,
    has_head,
    is_list,
    key,
    plain_list,
    root_symbol,
    same,
)
from mathilda.syntax import short_form

_UNSHARED = 2  # the holder's reference, and that of getrefcount's own argument
_KEY, _NOTHING, _SEQUENCE = S.Key, S.Nothing, S.Sequence


class Place:
    __slots__ = ()

    def get(self) -> Value:
        raise NotImplementedError

    def set(self, value: Value) -> None:
        raise NotImplementedError

    def unset(self) -> None:
        raise Decline("norep", "A part cannot be unset.")

    def edit(self, change: Callable[[Any], object], added: Sequence[Value]) -> Value:
        """Change the container here, whose `args` are a list or which is an association, by putting in these values."""
        container: Compound = _copy(self.get())
        change(container)
        container.stamp = 0
        self.set(container)
        return container


class Parts(Place):
    """A symbol's value, or some parts of it."""

    __slots__ = ("definition", "ev", "name", "path")

    def __init__(self, ev: Evaluator, name: Symbol, path: Sequence[Value] = ()) -> None:
        self.ev = ev
        self.name = name
        self.path = path
        self.definition = ev.definitions[name]

    def get(self) -> Value:
        if self.definition.value is None:
            raise Decline("rvalue", f"{self.name} has no value to change.")
        found = whole = self.ev.value_of(self.name, self.definition)
        for step in self.path:
            if (found := element(found, step)) is None:  # type: ignore[assignment]
                return part(whole, *self.path)
        return found

    def set(self, value: Value) -> None:
        if self.path and self._overwrite(value):
            return
        if self.path:
            self.get()
            stamp = self._stamp([value])
            _assign(self._claim(stamp, lambda whole: _fits_packed(whole, self.path, value)), self.path, value, stamp)
        else:
            unprotected(self.ev, self.name).value = value
            self.ev.redefined(self.definition)

    def unset(self) -> None:
        if not self.path:
            unprotected(self.ev, self.name).value = None
            return
        parent, name = Parts(self.ev, self.name, self.path[:-1]), key_named(self.path[-1])
        if name is None or not isinstance(parent.get(), Association):
            raise Decline("norep", "Of the parts of a value, only an association's keys can be unset.")
        parent.edit(lambda association: association.entries.pop(key(name), None), ())

    def edit(self, change: Callable[[Any], object], added: Sequence[Value]) -> Value:
        if not all(type(step) is int or key_named(step) is not None for step in self.path):
            return super().edit(change, added)
        stamp = self._stamp(added)
        container = self._claim(stamp, lambda whole: False)
        for step in self.path:
            container = _claim_part(container, _slots(container, step)[0], stamp, keep_packed=False)
        change(container)
        return container  # type: ignore[no-any-return]

    def _overwrite(self, value: Value) -> bool:
        """Store plain data in one cell of containers that are already the symbol's own, as they are in a loop."""
        definition = self.definition
        if definition.attributes or getrefcount(definition.value) > _UNSHARED or self._stamp((value,)) != INERT:
            return False
        container: Any = definition.value
        storage: Any
        for depth, step in enumerate(self.path, 1):
            if type(container) is Expr and container.head is LIST and type(step) is int:
                storage, slot = container.args, step - 1
                if type(storage) is not list or not 0 <= slot < len(storage):
                    return False
            elif type(container) is Association and type(step) is Expr and step.head is _KEY and len(step.args) == 1:
                storage, slot = container.entries, key(step.args[0])  # type: ignore[assignment]
            else:
                return False
            if getrefcount(storage) > _UNSHARED + 1 or container.stamp < self.ev.epoch:
                return False
            container.digest = None
            if depth == len(self.path):
                storage[slot] = value
            elif (type(storage) is dict and slot not in storage) or getrefcount(storage[slot]) > _UNSHARED:
                return False
            else:
                container = storage[slot]
        return True

    def _stamp(self, added: Sequence[Value]) -> int:
        if (stamp := self.ev.stamp_of(added)) == INERT:
            return stamp
        dissolves = any(value is _NOTHING or has_head(value, _SEQUENCE) for value in added)
        return 0 if dissolves else stamp

    def _claim(self, stamp: int, keep_packed: Callable[[Any], bool]) -> Any:
        """The symbol's value, or the list in it if it is an NDArray, made writable."""
        definition: Any = unprotected(self.ev, self.name)
        if not isinstance(definition.value, Compound) or definition.value.stamp < self.ev.epoch:
            definition.value = self.ev.value_of(self.name, definition)
        shared = getrefcount(definition.value) > _UNSHARED
        definition.value = container = _writable(definition.value, shared, stamp, keep_packed(definition.value))
        if plain_list(container) is container:
            return container
        return _claim_part(container, 0, stamp, keep_packed(container.args[0]))


def _copy(container: Any) -> Any:
    if isinstance(container, Association):
        return Association(container.entries.copy(), container.stamp)
    if not isinstance(container, Expr):
        raise Decline("partd", f"{short_form(container)} has no parts to change.")
    return Expr(container.head, list(container.args), container.stamp if container.head is LIST else 0)


def _writable(container: Any, shared: bool, stamp: int, keep_packed: bool) -> Any:
    """The container or a copy of it, such that changing its storage changes nothing else."""
    if type(container) is Packed and keep_packed:
        if shared or getrefcount(container.array) > _UNSHARED or container.array.base is not None:
            container = Packed(container.array.copy())
        container.unpacked = None
    elif type(container) is Association:
        container = _copy(container) if shared or getrefcount(container.entries) > _UNSHARED else container
    elif type(container) is not Expr or shared or type(container.args) is not list:
        container = _copy(container)
    elif getrefcount(container.args) > _UNSHARED:
        container.args = container.args.copy()
    container.digest = None
    if type(container) is Expr:
        container.place = None
    if stamp < container.stamp:
        container.stamp = stamp
    return container


def _storage(container: Any) -> Any:
    return container.entries if type(container) is Association else container.args


def _claim_part(container: Any, slot: Hashable, stamp: int, keep_packed: bool) -> Any:
    storage = _storage(container)
    if type(storage) is dict and slot not in storage:
        raise Decline("partw", f"{short_form(container)} lacks a key on the way to that part.")
    shared = getrefcount(storage[slot]) > _UNSHARED
    storage[slot] = _writable(storage[slot], shared, stamp, keep_packed)
    return storage[slot]


def _slots(container: Any, step: Value) -> Sequence[Any]:
    """The indices or dictionary keys, in a container's storage, that a part specification picks."""
    is_association = type(container) is Association
    if is_association and (name := key_named(step)) is not None:
        return [key(name)]
    if is_association and is_list(step):
        return [_slots(container, item)[0] for item in step.args]
    picked = [index(container, step)] if type(step) is int else indices(container, step)
    chosen = range(container.length)[picked] if isinstance(picked, slice) else picked
    return list(map(list(container.entries).__getitem__, chosen)) if is_association else chosen


def _fits_packed(container: Any, path: Sequence[Value], value: Value) -> bool:
    """Whether the value can go straight into one cell of the container's array."""
    if type(container) is not Packed or len(path) != container.array.ndim or set(map(type, path)) != {int} or 0 in path:
        return False
    return type(value) is float if container.array.dtype.kind == "f" else type(value) is int and abs(value) < 2**63


def _assign(container: Any, path: Sequence[Any], value: Value, stamp: int) -> None:
    """Assign within a writable container. A list is dealt out among as many parts; anything else goes to each."""
    step, deeper = path[0], path[1:]
    if type(container) is Packed:
        container.array[tuple(position - (position > 0) for position in path)] = value
        return
    slots, storage = _slots(container, step), _storage(container)
    dealt = type(step) is not int and key_named(step) is None and is_list(value) and value.length == len(slots)
    for slot, item in zip(slots, value.args if dealt else [value] * len(slots)):  # type: ignore[union-attr]
        if deeper:
            keep_packed = type(storage) is list and _fits_packed(storage[slot], deeper, item)
            _assign(_claim_part(container, slot, stamp, keep_packed), deeper, item, stamp)
        else:
            storage[slot] = item


class Definable(Place):
    """A call, or a pattern for calls, whose value is a rule of some symbol."""

    def __init__(self, ev: Evaluator, pattern: Value, owner: Symbol | None = None) -> None:
        self.ev = ev
        self.pattern = pattern
        self.call = called(pattern)
        self.owner = owner or root_symbol(self.call)

    def get(self) -> Value:
        value = self.ev.evaluate(self.pattern)
        if same(value, self.pattern):
            raise Decline("rvalue", f"{short_form(value)} has no value to change.")
        return value

    def set(self, value: Value) -> None:
        builtin = self.owner and self.ev.definitions[self.owner].builtin
        if builtin and builtin.assigned and has_head(self.call, self.owner):  # type: ignore[arg-type]
            builtin.assigned(self.ev, self.call.args, value)
            return
        definition, kind, pattern = self._locate()
        if getattr(definition, kind) is None:
            setattr(definition, kind, RuleSet(self.ev))
        getattr(definition, kind).add(pattern, value)
        self.ev.has_up_values |= kind == "up"
        self.ev.redefined(definition)

    def unset(self) -> None:
        definition, kind, pattern = self._locate()
        if not ((rules := getattr(definition, kind)) and rules.remove(pattern)):
            raise Decline("norep", f"There is no definition of {short_form(self.pattern)} to remove.")

    def _locate(self) -> tuple[Definition, str, Value]:
        """The owner's definition, which of its rule sets is meant, and the pattern as that set keeps it."""
        if self.owner is None or not isinstance(self.call, Expr):
            raise Decline("setraw", f"{short_form(self.pattern)} cannot be given a value.")
        definition = unprotected(self.ev, self.owner)
        if self.call.head is self.owner:
            return definition, "down", self.pattern
        return definition, "sub" if root_symbol(self.call) is self.owner else "up", call(_SEQUENCE, self.pattern)


class Several(Place):
    def __init__(self, places: Sequence[Place]) -> None:
        self.places = places

    def get(self) -> Value:
        return Expr(LIST, [place.get() for place in self.places])

    def set(self, value: Value) -> None:
        if not is_list(value := plain_list(value)) or value.length != len(self.places):
            raise Decline(
                "shape", f"{short_form(value)} is not a list of {len(self.places)} values, one for each name."
            )
        for place, item in zip(self.places, value.args):
            place.set(item)

    def unset(self) -> None:
        for place in self.places:
            place.unset()


def unprotected(ev: Evaluator, name: Symbol) -> Definition:
    definition = ev.definitions[name]
    if definition.attributes & A.PROTECTED:
        raise Decline("wrsym", f"{name} is Protected, so it stays as it is. Use another name.")
    return definition


def called(pattern: Value) -> Value:
    """The call within a pattern's conditions, `HoldPattern` and name."""
    while has_head(pattern, S.Condition, 2) or has_head(pattern, S.HoldPattern, 1) or has_head(pattern, S.Pattern, 2):
        pattern = pattern.args[pattern.head is S.Pattern]
    return pattern


def left_side(ev: Evaluator, pattern: Value) -> Value:
    """The left side of a definition, with its head and arguments evaluated but not the call itself."""
    if has_head(pattern, S.Condition, 2):
        return pattern.with_args([left_side(ev, pattern.args[0]), pattern.args[1]])
    if not isinstance(pattern, Expr) or called(pattern) is not pattern:
        return pattern
    head = ev.evaluate(pattern.head) if isinstance(pattern.head, Symbol) else left_side(ev, pattern.head)
    args = ev.scope.gather(pattern.args, ev.attributes_of(head))([])
    return Expr(head, splice(args))


def locator(scope: Scope, target: Value) -> Callable[[Frame], Place]:
    """Analyse the left side of an assignment. The result evaluates its indices, once, and gives the place."""
    ev = scope.ev
    if is_list(target):
        locators = [locator(scope, item) for item in target.args]
        return lambda frame: Several([locate(frame) for locate in locators])
    if has_head(target, S.Part) and target.length > 1:
        whole, path = locator(scope, target.args[0]), scope.gather(target.args[1:])
        if isinstance(name := target.args[0], Symbol) and not scope.variable(name):
            return lambda frame: Parts(ev, name, path(frame))
        return lambda frame: _within(whole(frame), path(frame))
    if isinstance(target, Expr) and not scope.variable(target) and isinstance(root_symbol(target), Symbol):
        return _call_locator(scope, target)
    quoted = scope.quote(target)

    def locate(frame: Frame) -> Place:
        if isinstance(found := quoted(frame), Symbol):
            return Parts(ev, found)
        return locator(ev.scope, found)([]) if found is not target else Definable(ev, found)

    return locate


def _within(whole: Place, path: Sequence[Value]) -> Place:
    return Parts(whole.ev, whole.name, [*whole.path, *path]) if isinstance(whole, Parts) else PartsOfRule(whole, path)


class PartsOfRule(Place):
    """Parts of a value that is not a symbol's own, as in `f[1][[2]] = x`."""

    def __init__(self, whole: Place, path: Sequence[Value]) -> None:
        self.whole = whole
        self.path = path

    def get(self) -> Value:
        return part(self.whole.get(), *self.path)

    def set(self, value: Value) -> None:
        self.get()
        self.whole.edit(lambda container: _assign(container, self.path, value, 0), [value])


def _call_locator(scope: Scope, target: Expr) -> Callable[[Frame], Place]:
    """`f[x][y]` is an entry of nested associations if that is what `f` holds, and otherwise a definition."""
    ev, quoted, levels, root = scope.ev, scope.quote(target), [], target
    while isinstance(root, Expr) and not scope.variable(root):
        levels.append(root.args)
        root = root.head  # type: ignore[assignment]
    owner, arguments = scope.quote(root), scope.gather([arg for args in reversed(levels) for arg in args])

    def locate(frame: Frame) -> Place:
        if isinstance(name := owner(frame), Symbol):
            definition = ev.definitions[name]
            if isinstance(definition.value, Association):
                return Parts(ev, name, [Expr(_KEY, (arg,)) for arg in arguments(frame)])
            if definition.value is None and not definition.attributes and len(levels) == 1:
                return Definable(ev, Expr(name, splice(arguments(frame))))
        return Definable(ev, left_side(ev, quoted(frame)))

    return locate
