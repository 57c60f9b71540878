"""Generated data. Each maker takes a random stream, a size, a dimension and a number of groups."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Sample = tuple[Any, Any]  # the points and their true labels


def clouds(rng: np.random.Generator, size: int, dimension: int, groups: int) -> Sample:
    """Normal clouds at random places, of which a few touch."""
    labels = rng.integers(groups, size=size)
    box = 10 * groups ** (1 / dimension) / dimension**0.5 + 1
    return rng.uniform(-box, box, (groups, dimension))[labels] + rng.normal(size=(size, dimension)), labels


def _changed(change: Callable[[Any, np.random.Generator], Any]) -> Callable[..., Sample]:
    def make(rng: np.random.Generator, size: int, dimension: int, groups: int) -> Sample:
        return change(clouds(rng, size, dimension, groups)[0], rng), None

    return make


def words(rng: np.random.Generator, size: int, length: int, groups: int) -> Sample:
    """Misspellings of a few random words."""
    stems, labels = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (groups, length)), rng.integers(groups, size=size)
    spelt = np.where(rng.random((size, length)) < 0.08, rng.choice(list("aeiou"), (size, length)), stems[labels])
    return ["".join(letters) for letters in spelt], labels


SHAPES: dict[str, Callable[..., Sample]] = {
    "clouds": clouds,
    "uniform": _changed(lambda points, rng: rng.random(points.shape)),
    "heavy-tailed": _changed(lambda points, rng: rng.standard_cauchy(points.shape)),
    "duplicates": _changed(lambda points, rng: points[rng.integers(len(points) // 50, size=len(points))]),
    "gridded": _changed(lambda points, rng: np.round(8 * points) / 8),
    "sorted": _changed(lambda points, rng: points[np.argsort(points[:, 0])]),
}


def labelled_sets(rng: np.random.Generator) -> Iterator[tuple[str, Sample]]:
    """Data for judging the default method."""
    for groups, dimension, size in [(2, 2, 400), (5, 2, 2000), (50, 2, 8000), (4, 10, 1000), (8, 100, 2000)]:
        yield f"{groups} clouds in {dimension}-D", clouds(rng, size, dimension, groups)
    labels = np.repeat([0, 1, 2], [2000, 200, 50])
    spread = np.array([3, 1, 0.3])[labels, None] * rng.normal(size=(len(labels), 2))
    yield "unequal sizes and densities", (spread + np.array([[0, 0], [14, 0], [0, 13]])[labels], labels)
    labels, turn = rng.integers(3, size=1500), rng.random(1500)
    blur = 0.06 * rng.normal(size=(1500, 2))
    yield "rings", ((1 + labels[:, None]) * _on_circle(turn) + blur, labels)
    yield "spirals", ((0.5 + 3 * turn[:, None]) * _on_circle(turn + labels / 3) + blur, labels)
    yield "stripes", (np.column_stack([10 * turn, labels]) + 2 * blur, labels)
    points, labels = clouds(rng, 3000, 2, 6)
    strays = rng.uniform(points.min(axis=0), points.max(axis=0), (300, 2))
    yield "clouds in noise", (np.vstack([points, strays]), np.concatenate([labels, np.full(300, -1)]))


def _on_circle(turns: Any) -> Any:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def sets_in(folder: Path) -> Iterator[tuple[str, Sample]]:
    """Each NAME.data.gz under a folder, with the labels in NAME.labels0.gz, where 0 marks noise."""
    for path in sorted(folder.rglob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        yield name, (np.loadtxt(path, ndmin=2), np.loadtxt(path.with_name(f"{name}.labels0.gz"), int) - 1)
