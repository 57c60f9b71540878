"""A line on the terminal that shows long work going on."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import TextIO

_PATIENCE = 2.0
_TICK = 0.2
_ERASE_LINE = "\r\x1b[K"


class Progress:
    """Write through this while work is going on, so that output and the progress line do not mix."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._showing = False

    def write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            if self._showing:
                self._showing = False
                print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            stream.write(text)

    @contextmanager
    def working(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        done = threading.Event()
        ticker = threading.Thread(target=self._tick, args=(done, threading.get_ident()), daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            self.write(sys.stderr, "")

    def _tick(self, done: threading.Event, worker: int) -> None:
        started = time.monotonic()
        for mark in cycle("|/-\\"):
            if done.wait(_TICK):
                return
            if (elapsed := time.monotonic() - started) > _PATIENCE:
                status = f"{mark} {_activity(worker)}, {elapsed:.0f} s. Ctrl-C aborts."
                with self._lock:
                    self._showing = True
                    print(_ERASE_LINE + status, end="", file=sys.stderr, flush=True)


def _activity(thread: int) -> str:
    frame = sys._current_frames().get(thread)
    while frame and not frame.f_globals.get("__name__", "").startswith("numba."):
        frame = frame.f_back
    return "Compiling, for this first use only" if frame else "Working"
