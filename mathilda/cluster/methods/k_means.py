"""Clusters about their means."""

from mathilda.cluster.centres import kmeans
from mathilda.cluster.centres.lloyd import means_of
from mathilda.cluster.centres.optimum import MOST_TABULATED, best_partition
from mathilda.cluster.centres.seeding import INITIAL_CENTROIDS, PLUS_PLUS, given_centroids
from mathilda.cluster.choice import settled_count
from mathilda.cluster.method import Clustering, Method, Mode, Needs, Request
from mathilda.cluster.options import Option, whole_number
from mathilda.cluster.spaces.vectors import VectorSpace

RESTARTS = Option("Restarts", whole_number(1), "how many seeded runs to make, of which the best is kept")
MAX_ITERATIONS = Option("MaxIterations", whole_number(0), "the most times that a run may move its centres")


def nearest_means(space: VectorSpace, request: Request) -> Clustering:
    """Each element joins its nearest centre."""
    labels, centres = _fit(space, settled_count(space, request), request)
    return Clustering(labels, centres=space.frame.elements(centres))


def _fit(space: VectorSpace, count: int, request: Request) -> kmeans.Fit:
    start, runs, limit = (request.options.get(option.name) for option in METHOD.options)
    most_steps = kmeans.MOST_STEPS if limit is None else limit
    if start is not None and not isinstance(start, str):
        return kmeans.from_centres(space, given_centroids(space, start, count).coordinates, most_steps)
    if start or runs:
        return kmeans.best_of_runs(space, count, start or PLUS_PLUS, runs or 1, request.random(), most_steps)
    if space.is_line or (space.metric.is_spatial and len(space) <= MOST_TABULATED):
        labels = best_partition(space, count)
        best = kmeans.Fit(labels, means_of(space, labels))
        return (
            best if space.is_line or space.metric.is_euclidean else kmeans.from_centres(space, best.centres, most_steps)
        )
    return kmeans.k_means(space, count, request.random(), most_steps)


METHOD = Method(
    "KMeans",
    "moves centres to the means of the elements nearest to them",
    nearest_means,
    Mode.UP_TO | Mode.EXACTLY,
    (INITIAL_CENTROIDS, RESTARTS, MAX_ITERATIONS),
    Needs.COORDINATES,
)
