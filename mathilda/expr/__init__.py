"""Values: symbols, expressions, packed lists and associations; their sameness and canonical order."""

from mathilda.expr import symbols as S
from mathilda.expr.arrays import (
    Array,
    Packed,
    as_array,
    first_shape,
    from_array,
    is_large,
    machine_list,
    packed,
    plain_list,
    shape_and_leaves,
    worth_packing,
)
from mathilda.expr.order import in_order, ordering, sort_key
from mathilda.expr.structure import (
    ABORTED,
    COMPLEX_INFINITY,
    FAILED,
    FALSE,
    INFINITY,
    NEGATIVE_INFINITY,
    NONE,
    NULL,
    TRUE,
    boolean,
    call,
    has_head,
    head_of,
    is_list,
    is_rule,
    listed,
    one_or_many,
    root_symbol,
    subexpressions,
)
from mathilda.expr.values import (
    INERT,
    LIST,
    LITERALS,
    NUMBERS,
    REALS,
    SETTLED,
    Association,
    BigReal,
    Complex,
    Compound,
    Exact,
    Expr,
    Number,
    Real,
    Symbol,
    Value,
    key,
    same,
    symbol,
    unkey,
)

__all__ = [
    "ABORTED", "COMPLEX_INFINITY", "FAILED", "FALSE", "INERT", "INFINITY", "LIST", "LITERALS", "NEGATIVE_INFINITY",
    "NONE", "NULL", "NUMBERS", "REALS", "SETTLED", "TRUE", "Array", "Association", "BigReal", "Complex", "Compound",
    "Exact", "Expr", "Number", "Packed", "Real", "S", "Symbol", "Value", "as_array", "boolean", "call", "first_shape",
    "from_array", "has_head", "head_of", "in_order", "is_large", "is_list", "is_rule", "key", "listed", "machine_list",
    "one_or_many", "ordering", "packed", "plain_list", "root_symbol", "same", "shape_and_leaves", "sort_key",
    "subexpressions", "symbol", "unkey", "worth_packing",
]  # fmt: skip
