"""What a call of `Import` or `Export` asks of a format."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mathilda.expr import Value


class Settings(NamedTuple):
    """None leaves a choice to the format. `warn` takes a tag and the text of a message that does not stop the work."""

    warn: Callable[[str, str], None]
    elements: Sequence[Value] = ()
    encoding: str | None = None
    header_lines: int | None = None
    separators: Sequence[str] | None = None
    number_point: str | None = None
    numeric: bool = True
    headings: Sequence[Value] | None = None
    compact: bool = False
