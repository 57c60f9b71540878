"""Syntax errors, with a position and a caret."""

MAX_NESTING = 1000
"""How deeply source text may nest brackets or operators."""

_CONTEXT = 60


class ParseError(SyntaxError):
    """Source that is not in the language. It is `incomplete` if further lines could mend it."""

    def __init__(self, cause: str, position: int, incomplete: bool = False) -> None:
        super().__init__(cause)
        self.position = position
        self.incomplete = incomplete

    def locate(self, source: str, filename: str | None) -> None:
        start = source.rfind("\n", 0, self.position) + 1
        self.filename = filename
        self.lineno = source.count("\n", 0, start) + 1
        self.offset = self.position - start + 1
        self.text = source[start:].partition("\n")[0].rstrip("\r")

    def __str__(self) -> str:
        column = (self.offset or 1) - 1
        first = max(column - _CONTEXT, 0)
        excerpt = (self.text or "")[first : column + _CONTEXT].replace("\t", " ")
        place = f"{self.filename}:{self.lineno}:{self.offset}" if self.filename else f"{self.lineno}:{self.offset}"
        return f"{place}: Syntax::sntx: {self.msg}.\n  {excerpt}\n  {' ' * (column - first)}^"
