"""Bytes to and from the disk, and through gzip."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from mathilda.evaluator import Decline
from mathilda.memory import require_memory

GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 2**24
_COPIES_WHILE_READING = 4


@contextmanager
def reporting(action: str, name: str) -> Iterator[Path]:
    """The path of a name. A refusal by the system becomes a message."""
    try:
        yield Path(os.path.expanduser(name))
    except (OSError, ValueError) as error:
        raise Decline("noopen", f"Cannot {action} {name}: {getattr(error, 'strerror', None) or error}.") from None


def read_file(name: str) -> bytes:
    """A device or a pipe has no size, so it is read in chunks for as long as they fit."""
    with reporting("open", name) as path, path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        require_memory(size * _COPIES_WHILE_READING, f"Reading {name}")
        return file.read() if size else _all_that_fits(iter(lambda: file.read(_CHUNK), b""))


def write_file(name: str, content: bytes) -> None:
    """Write beside the file and then rename, so that a failure leaves the old one whole. Its permissions stay."""
    with reporting("write", name) as path:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    target.open("ab").close()
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def compressed(content: bytes) -> bytes:
    return zlib.compress(content, wbits=zlib.MAX_WBITS | 16)


def decompressed(content: bytes) -> bytes:
    import gzip

    try:
        with gzip.GzipFile(fileobj=BytesIO(content)) as file:
            return _all_that_fits(iter(lambda: file.read(_CHUNK), b""))
    except (OSError, EOFError, zlib.error) as error:
        raise Decline("gzip", f"The gzip data is damaged or cut short: {error}.") from None


def _all_that_fits(chunks: Iterator[bytes]) -> bytes:
    gathered = BytesIO()
    for chunk in chunks:
        gathered.write(chunk)
        require_memory(gathered.tell() * _COPIES_WHILE_READING, "The content")
    return gathered.getvalue()
