"""Fitting a normal mixture to a space, with the number of components chosen by BIC."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.centres import em
from mathilda.cluster.centres.kmeans import k_means
from mathilda.cluster.centres.normals import Mixture
from mathilda.cluster.centres.sampling import sample
from mathilda.cluster.declining import require_memory
from mathilda.cluster.forest import renumber
from mathilda.cluster.method import Request
from mathilda.cluster.options import Option, whole_number
from mathilda.cluster.spaces.constructors import vector_space
from mathilda.cluster.spaces.vectors import VectorSpace

MAX_COMPONENTS = Option("MaxComponents", whole_number(1), "the most components to try")

_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_DIMENSION = 4000, 16_000, 200
_PROBES = 200
_PATIENCE = 3  # counts in a row that bring no gain
_WIDEST_FLOOR, _NARROWEST_FLOOR, _SINGULAR_FLOOR = 0.25, 1e-15, 1e-6  # in standard deviations of an axis


def fit_normal(space: VectorSpace) -> Mixture:
    """The likeliest single normal distribution, given a slight width in any direction in which the data have none."""
    deviations = _deviations(space)
    units = _SINGULAR_FLOOR * np.where(deviations > 0, deviations, deviations.max() or 1.0)
    return _in_user_terms(space, em.from_labels(_cloud(space, units), np.zeros(len(space), np.int64)), units)


def fit_mixture(space: VectorSpace, request: Request) -> Mixture:
    """The mixture with the least BIC, in the user's coordinates."""
    distinct = space.collapsed()
    return fit_normal(distinct) if len(distinct) == 1 else label_by_mixture(distinct, request)[1]


def label_by_mixture(space: VectorSpace, request: Request, count: int | None = None) -> tuple[Ints, Mixture]:
    """The likeliest component of each of two or more distinct elements, and the mixture, of `count` if that is given.

    Components are numbered as they first occur, and those that win no element come last. Candidates are fitted to a
    sample of large data, but are judged on all of it, and the winner is fitted to all of it.
    """
    size = max(min(len(space) // 10, _MOST_SAMPLED), _FEWEST_SAMPLED, _SAMPLED_PER_DIMENSION * space.dimension)
    drawn = sample(space, space.canonical_order(), size, request.random())[1]
    euclidean = vector_space(drawn.coordinates)
    euclidean.weights = drawn.weights
    units = _least_deviations(euclidean, _deviations(space))
    whole, part = _cloud(space, units), _cloud(drawn, units)

    def fit(components: int) -> Mixture:
        require_memory(64 * components * space.dimension**2, "A mixture with full covariances", 'Use "KMeans".')
        if components == 1:
            return em.from_labels(whole, np.zeros(len(space), np.int64))
        return em.converge(part, em.from_labels(part, k_means(euclidean, components, request.random()).labels))

    most = min(len(drawn), max(1, int(space.weights.sum()) // (space.dimension + 1)))
    most = min(most, request.options.get(MAX_COMPONENTS.name) or most)
    mixture = fit(min(count, len(drawn))) if count else _most_informative(fit, whole, most)
    mixture = em.converge(whole, mixture) if len(drawn) < len(space) else mixture
    labels, winners = renumber(em.likeliest(whole, mixture))
    order = np.concatenate([winners, np.delete(np.arange(len(mixture.weights)), winners)])
    mixture = Mixture(*(getattr(mixture, field.name)[order] for field in fields(Mixture)))
    return labels, _in_user_terms(space, mixture, units)


def _most_informative(fit: Callable[[int], Mixture], cloud: em.Cloud, most: int) -> Mixture:
    """Try ever larger counts until they stop paying, and then close in on the best. Ties go to the count tried first."""
    mixtures: dict[int, Mixture] = {}
    scores: dict[int, float] = {}

    def best_with(*counts: int) -> int:
        for count in counts:
            if count not in scores and 1 <= count <= most:
                mixtures[count] = fit(count)
                scores[count] = em.information(cloud, mixtures[count])
        return min(scores, key=scores.__getitem__)

    count, failures = 1, 0
    while (failures := 0 if best_with(count) == count else failures + 1) < _PATIENCE and count < most:
        count = min(count + max(1, count // 3), most)
    step = best_with() // 3
    while step > 1:
        step = (step + 1) // 2
        best_with(best_with() - step, best_with() + step)
    return mixtures[best_with()]


def _least_deviations(space: VectorSpace, deviations: Floats) -> Floats:
    """For each axis, its share of the median length between nearest neighbours, or less if the axis is narrow."""
    probes = space.subset(slice(None, None, 1 + len(space) // _PROBES))
    nearest = [np.min(block, axis=1, where=block > 0, initial=np.inf) for _, block in probes.blocks(space)]
    median = np.sort(np.concatenate(nearest))[(len(probes) - 1) // 2]
    spacing = space.frame.scaled(median / np.sqrt(2 * space.dimension)) if median < np.inf else 1.0
    return np.where(
        deviations > 0, np.clip(spacing, _NARROWEST_FLOOR * deviations, _WIDEST_FLOOR * deviations), spacing
    )


def _deviations(space: VectorSpace) -> Floats:
    offsets = space.coordinates - space.coordinates[0]
    offsets -= np.average(offsets, axis=0, weights=space.weights)
    deviations: Floats = np.sqrt(np.average(np.square(offsets), axis=0, weights=space.weights))
    return deviations


def _cloud(space: VectorSpace, units: Floats) -> em.Cloud:
    return em.Cloud(np.ascontiguousarray((space.coordinates / units).T), space.weights)


def _in_user_terms(space: VectorSpace, mixture: Mixture, units: Floats) -> Mixture:
    return mixture.rescaled(space.frame.elements(mixture.means * units), space.frame.scaled(units))
