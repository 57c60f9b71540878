"""A few coordinates for the elements of any space, in which lengths are roughly Euclidean."""

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.spaces.base import Space
from mathilda.cluster.spaces.vectors import VectorSpace

MOST_AXES = 16
_LANDMARKS = 256
_LEAST_VARIANCE = 1e-10  # of the first axis: less is rounding error


def has_coordinates(space: Space) -> bool:
    """Whether the elements are vectors whose distance is a norm of their difference."""
    return isinstance(space, VectorSpace) and space.metric.is_spatial


def chart(space: Space, ranking: Ints) -> Floats:
    """The centred coordinates of vectors, on their principal axes if there are many; otherwise a scaling of lengths.

    Landmarks are taken evenly from `ranking`, an order of the elements that should not depend on that of the rows.
    """
    if not (isinstance(space, VectorSpace) and has_coordinates(space)):
        return _scaling(space, ranking[:: 1 + len(space) // _LANDMARKS])
    points: Floats = space.coordinates - space.coordinates.mean(axis=0)
    if space.dimension <= MOST_AXES:
        return points
    landmarks = points if space.dimension <= _LANDMARKS else points[ranking[:: 1 + len(space) // _LANDMARKS]]
    if len(landmarks) >= space.dimension:
        return points @ _leading_axes(landmarks.T @ landmarks)[1]
    variances, axes = _leading_axes(landmarks @ landmarks.T)
    return points @ (landmarks.T @ axes / np.sqrt(variances))


def remainders(space: Space, points: Floats) -> Floats:
    """The squared length of the part of each vector that its chart leaves out."""
    if not (isinstance(space, VectorSpace) and has_coordinates(space) and space.dimension > points.shape[1]):
        return np.zeros(len(space))
    whole = np.square(space.coordinates - space.coordinates.mean(axis=0)).sum(axis=1)
    return np.maximum(whole - np.square(points).sum(axis=1), 0)


def _scaling(space: Space, landmarks: Ints) -> Floats:
    """Classical scaling from the lengths to landmarks alone (de Silva and Tenenbaum 2004)."""
    lengths = space.lengths(space.subset(landmarks))
    if (unit := lengths.max()) == 0:
        return np.zeros((len(space), 1))
    products = -np.square(lengths / unit) / 2
    products -= products[landmarks].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, axes = _leading_axes(products[landmarks])
    return products @ (axes / np.sqrt(variances)) * unit


def _leading_axes(products: Floats) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(products)
    kept = np.flatnonzero(variances > _LEAST_VARIANCE * variances[-1])[::-1][:MOST_AXES]
    return (variances[kept], axes[:, kept]) if len(kept) else (np.ones(1), axes[:, :1])
