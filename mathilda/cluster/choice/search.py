"""The choice among valleys and clouds."""

from dataclasses import replace
from functools import partial

import numpy as np

from mathilda.cluster.choice.chart import has_coordinates
from mathilda.cluster.choice.clouds import Clouds
from mathilda.cluster.choice.criteria import best_under
from mathilda.cluster.choice.leakage import leakage, settle
from mathilda.cluster.choice.merging import merge_evenly, merge_smallest
from mathilda.cluster.choice.survey import Survey, survey
from mathilda.cluster.choice.terrain import Links, Terrain
from mathilda.cluster.choice.valleys import are_round
from mathilda.cluster.forest import renumber
from mathilda.cluster.method import Clustering, Mode, Request
from mathilda.cluster.spaces.base import Space

VALLEYS, GAPS, MIXTURE, MEANS = "DensityValleys", "Agglomerate", "GaussianMixture", "KMeans"

_MOST_SHAPELESS = 4  # distinct values that are too few to have a shape
_BULK = 0.9  # one cluster with this share of the elements has only strays beside it
_STRAYS = 0.1  # of the mean size of a cluster
_LEAKAGE_ALLOWED = 2  # a border that was drawn along the links' own weak spots is flattered by about this factor
_RETRIED_VALLEYS = {"Speed": 0, None: 5, "Quality": 20}
_COUNTS_TRIED = {"Speed": 6, None: 10, "Quality": 20}


def search(space: Space, request: Request) -> Clustering:
    """The best answer for two or more distinct elements."""
    found, count = survey(space, request), request.count
    answer = _with_count(found, request, count.n) if count.mode is Mode.EXACTLY else _without_count(found, request)
    if count.mode is Mode.UP_TO and answer.labels.max() >= count.n:
        answer = _with_count(found, request, count.n)
    return replace(answer, labels=answer.labels[found.leaders])


def part_by_valleys(space: Space, request: Request) -> Clustering:
    """The clusters of two or more distinct elements by valleys alone, whatever their number and the criterion."""
    found, request = survey(space, request), replace(request, criterion=None)
    count = request.count.settle(lambda: found.merges.count)
    answer = _cleanest_cut(found, count) if _needs_rivals(found, count) else _with_count(found, request, count)
    return Clustering(answer.labels[found.leaders])


def _without_count(found: Survey, request: Request) -> Clustering:
    terrain, count = found.terrain, found.merges.count
    if request.criterion is not None:
        most = min(max(_COUNTS_TRIED[request.goal], count + count // 2), max(len(terrain) // 2 + 1, 2))
        return best_under(request.criterion, terrain.space, [_rivals(found, request, n) for n in range(2, most + 1)])
    if count == 1 and len(terrain) <= _MOST_SHAPELESS:
        return Clustering(np.arange(len(terrain)), GAPS)
    return _hidden_clouds(found, request) or _shallow_valleys(found, request) or _with_count(found, request, count)


def _with_count(found: Survey, request: Request, count: int) -> Clustering:
    """The clearest valleys, with their borders redrawn if the clusters are clouds."""
    terrain, merges = found.terrain, found.merges
    valleys = Clustering(merges.cut(count), VALLEYS)
    if count in (1, len(terrain)):
        return valleys
    if request.criterion is not None:
        return best_under(request.criterion, terrain.space, [_rivals(found, request, count)])
    if _needs_rivals(found, count):
        return _beyond_valleys(found, request, count)
    clouds = Clouds(terrain, request)
    if request.goal == "Speed" or not clouds.can_fit(count) or not are_round(terrain, valleys.labels):
        return valleys
    return _cleanest(terrain, valleys, Clustering(clouds.mixture(valleys.labels), VALLEYS))


def _needs_rivals(found: Survey, count: int) -> bool:
    """Whether valleys part too few clusters, or so many that the clearest would spend the count on strays."""
    if count >= found.merges.count:
        return count > found.merges.count
    sizes = np.bincount(found.merges.cut(count), found.terrain.masses)
    return bool(sizes.min() < _STRAYS * sizes.mean())


def _beyond_valleys(found: Survey, request: Request, count: int) -> Clustering:
    """Overlapping clouds if there are plainly so many; otherwise the cleanest of a cut and a model of clouds."""
    if (hidden := _hidden_clouds(found, request)) and hidden.labels.max() + 1 == count:
        return hidden
    terrain, clouds = found.terrain, Clouds(found.terrain, request)
    model = _means(found, clouds, count)
    if clouds.can_fit(count):
        model = Clustering(clouds.mixture(found.merges.cut(count), model.labels), MIXTURE)
    settled = replace(model, labels=settle(terrain.wide_links, model.labels))
    return _cleanest(terrain, _cleanest_cut(found, count), settled)


def _cleanest_cut(found: Survey, count: int) -> Clustering:
    """Clusters of any shape: by the clearest valleys, by narrow borders or by the spanning tree.

    Wide links jump between thin curves that lie side by side, so a cut that is far cleaner on the near ones prevails.
    """
    terrain = found.terrain
    near, wide = partial(leakage, terrain.links), partial(leakage, terrain.wide_links)
    cuts = [merges.cut(count) for merges in (found.merges, merge_evenly(terrain), merge_smallest(terrain.space.tree))]
    fine, broad = min(cuts, key=near), min((settle(terrain.wide_links, cut) for cut in cuts), key=wide)
    return Clustering(fine if _LEAKAGE_ALLOWED * near(fine) < near(broad) else broad, VALLEYS)


def _cleanest(terrain: Terrain, cut: Clustering, model: Clustering) -> Clustering:
    """The partition that leaks less. A model of round clusters has an allowance; any other must win on both graphs."""
    if model.labels.max() < cut.labels.max():
        return cut

    def excess(links: Links) -> float:
        return leakage(links, model.labels) / leakage(links, cut.labels)

    if are_round(terrain, model.labels):
        return model if excess(terrain.wide_links) <= _LEAKAGE_ALLOWED else cut
    return model if max(excess(terrain.wide_links), excess(terrain.links)) <= 1 else cut


def _shallow_valleys(found: Survey, request: Request) -> Clustering | None:
    """More clusters, if clouds were merged across valleys that only just failed, and a mixture bears those out."""
    terrain, merges, answer = found.terrain, found.merges, None
    clouds = Clouds(terrain, request)
    for count in range(merges.count + 1, merges.count + 1 + min(merges.near_misses, _RETRIED_VALLEYS[request.goal])):
        cut = Clustering(merges.cut(count), VALLEYS)
        if not (clouds.can_fit(count) and are_round(terrain, cut.labels)):
            break
        if not clouds.is_better(cut.labels, merges.cut(count - 1)):
            break
        if (chosen := _cleanest(terrain, cut, Clustering(clouds.mixture(cut.labels), MIXTURE))) is cut:
            break
        answer = chosen
    return answer


def _hidden_clouds(found: Survey, request: Request) -> Clustering | None:
    """If no valley crosses the bulk of the data, the overlapping clouds that it is made of, if any."""
    terrain, labels = found.terrain, found.merges.cut(found.merges.count)
    bulk = np.flatnonzero(labels == np.bincount(labels).argmax())
    if request.goal == "Speed" or not has_coordinates(terrain.space) or len(bulk) < max(_BULK * len(labels), 2):
        return None
    hidden = Clouds(terrain if len(bulk) == len(terrain) else Terrain(terrain.space.subset(bulk)), request).hidden()
    if hidden is None:
        return None
    labels[bulk] = found.merges.count + hidden
    return Clustering(renumber(labels)[0], MIXTURE)


def _rivals(found: Survey, request: Request, count: int) -> list[Clustering]:
    """Partitions into `count` clusters for a criterion to judge."""
    clouds = Clouds(found.terrain, request)
    means = _means(found, clouds, count)
    rivals = [Clustering(found.merges.cut(count), VALLEYS), means]
    if request.goal != "Speed":
        rivals.append(Clustering(found.terrain.space.tree.cut(count), GAPS))
    if request.goal == "Quality" and clouds.can_fit(count):
        rivals.append(Clustering(clouds.mixture(means.labels), MIXTURE))
    return [rival for rival in rivals if rival.labels.max() + 1 == count]


def _means(found: Survey, clouds: Clouds, count: int) -> Clustering:
    """k-means on the chart, which is the method of that name only for vectors."""
    return Clustering(clouds.means(count), MEANS if has_coordinates(found.terrain.space) else "Automatic")
