"""Attributes, as bits."""

FLAT = 1 << 0
ORDERLESS = 1 << 1
LISTABLE = 1 << 2
ONE_IDENTITY = 1 << 3
NUMERIC_FUNCTION = 1 << 4
PROTECTED = 1 << 5
SEQUENCE_HOLD = 1 << 6
HOLD_FIRST = 1 << 7
HOLD_REST = 1 << 8
HOLD_ALL = 1 << 9
HOLD_ALL_COMPLETE = 1 << 10

HOLDS_FIRST = HOLD_FIRST | HOLD_ALL | HOLD_ALL_COMPLETE
HOLDS_REST = HOLD_REST | HOLD_ALL | HOLD_ALL_COMPLETE
HOLDS = HOLDS_FIRST | HOLDS_REST
NUMERIC = LISTABLE | NUMERIC_FUNCTION

BY_NAME = {
    "Flat": FLAT,
    "HoldAll": HOLD_ALL,
    "HoldAllComplete": HOLD_ALL_COMPLETE,
    "HoldFirst": HOLD_FIRST,
    "HoldRest": HOLD_REST,
    "Listable": LISTABLE,
    "NumericFunction": NUMERIC_FUNCTION,
    "OneIdentity": ONE_IDENTITY,
    "Orderless": ORDERLESS,
    "Protected": PROTECTED,
    "SequenceHold": SEQUENCE_HOLD,
}


def is_held(attributes: int, index: int) -> bool:
    return bool(attributes & (HOLDS_REST if index else HOLDS_FIRST))
