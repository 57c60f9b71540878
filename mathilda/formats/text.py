"""Text and lines, and the decoding that every textual format shares."""

from mathilda.evaluator import Decline
from mathilda.expr import INERT, LIST, Expr, Value, one_or_many
from mathilda.formats.settings import Settings
from mathilda.syntax import output_form

_USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "ascii")
_OTHER_ENCODINGS = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "gb18030", "cp932", "cp949")
_HANDICAPS = {"cp1250": 2.2}  # short Western tables look up to twice as Central European as they are


def decoded(content: bytes, settings: Settings) -> str:
    """The text, with no byte-order mark and with every line end a newline."""
    encoding = settings.encoding or _detected(content, settings)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Decline(
            "charenc", f'Line {line} is not {encoding} text. Give its encoding, as in CharacterEncoding -> "cp1252".'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _detected(content: bytes, settings: Settings) -> str:
    if content.isascii() and b"\0" not in content[:2]:
        return "ascii"
    import chardet

    candidates = _USUAL_ENCODINGS + _OTHER_ENCODINGS
    guesses = chardet.detect_all(
        content, True, max_bytes=len(content), include_encodings=candidates, compat_names=False
    )
    found = max(guesses, key=lambda guess: guess["confidence"] / _HANDICAPS.get(str(guess["encoding"]), 1))
    if (encoding := found["encoding"] or "utf-8") in _OTHER_ENCODINGS:
        settings.warn("guess", f'The text seems to be in {encoding}. CharacterEncoding -> "{encoding}" confirms it.')
    return encoding


def encoded(text: str, encoding: str | None) -> bytes:
    try:
        return text.encode(encoding or "utf-8")
    except UnicodeEncodeError as error:
        raise Decline("charenc", f"{text[error.start]!a} cannot be written in {error.encoding}.") from None


def read_text(content: bytes, settings: Settings) -> str:
    return decoded(content, settings).removesuffix("\n")


def read_lines(content: bytes, settings: Settings) -> Value:
    lines = read_text(content, settings).split("\n") if content else []
    return Expr(LIST, lines[settings.header_lines :], INERT)


def write_text(value: Value, settings: Settings) -> bytes:
    """A list has a line for each element."""
    return encoded("\n".join(map(output_form, one_or_many(value))), settings.encoding)
