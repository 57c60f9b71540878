"""The table of formats."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mathilda.expr import Value
from mathilda.formats.delimited import read_delimited, write_delimited
from mathilda.formats.json import read_json, write_json
from mathilda.formats.npy import read_npy, write_npy
from mathilda.formats.settings import Settings
from mathilda.formats.text import read_lines, read_text, write_text
from mathilda.formats.xlsx import read_xlsx


class Format(NamedTuple):
    """A picture is written by the renderer. A format that `has_elements` picks those that are asked for itself."""

    extensions: tuple[str, ...]
    read: Callable[[bytes, Settings], Value] | None = None
    write: Callable[[Value, Settings], bytes] | None = None
    is_binary: bool = False
    is_picture: bool = False
    has_elements: bool = False


def _delimited(extensions: tuple[str, ...], read_with: str, written_with: str, quoted: str) -> Format:
    return Format(
        extensions,
        partial(read_delimited, usual=read_with),
        partial(write_delimited, usual=written_with, quoted=quoted),
    )


FORMATS = {
    "CSV": _delimited((".csv",), ",", ",", quoted="^"),
    "TSV": _delimited((".tsv", ".tab"), "\t", "\t", quoted="\t"),
    "Table": _delimited((".dat", ".data"), " ", "\t", quoted=r"\s"),
    "Text": Format((".txt", ".text", ".log", ".md"), read_text, write_text),
    "Lines": Format((), read_lines, write_text),
    "JSON": Format((".json",), partial(read_json, as_rules=True), write_json),
    "RawJSON": Format((), partial(read_json, as_rules=False), write_json),
    "NPY": Format((".npy",), read_npy, write_npy, is_binary=True),
    "XLSX": Format((".xlsx", ".xlsm"), read_xlsx, is_binary=True, has_elements=True),
    "PNG": Format((".png",), is_binary=True, is_picture=True),
    "SVG": Format((".svg",), is_picture=True),
    "PDF": Format((".pdf",), is_binary=True, is_picture=True),
}


def format_of(name: str) -> tuple[str | None, bool]:
    """The format that a file's name implies, and whether the name says that it is compressed."""
    stem = name.lower().removesuffix(".gz")
    implied = next((each for each, form in FORMATS.items() if stem.endswith(form.extensions)), None)
    return implied, stem != name.lower()
