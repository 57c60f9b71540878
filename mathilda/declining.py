"""How a request is refused, in every layer."""

from collections.abc import Iterable


class Decline(Exception):
    """A refusal. The builtin at work leaves its call unevaluated, with the message `Head::tag: text`.

    The text names the cause, the position (from 1) of any offending element, and any call that would work.
    """

    def __init__(self, tag: str, text: str) -> None:
        super().__init__(tag, text)
        self.tag, self.text = tag, text

    def __str__(self) -> str:
        return self.text


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that a mistyped one was probably meant to be."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in known}
    return next((spellings[match] for match in get_close_matches(name.lower(), spellings, n=1)), None)
