"""What is timed: each method on one size of data, and the same job in other libraries."""

from collections.abc import Callable
from importlib import import_module as load
from typing import Any, NamedTuple

Peer = Callable[[Any, int], object]


class Case(NamedTuple):
    """`k` in the call stands for the number of groups. A peer that is not installed is passed over."""

    size: int
    dimension: int
    groups: int
    arguments: str
    peers: dict[str, Peer]


def _scikit(name: str, **settings: Any) -> Peer:
    def run(points: Any, groups: int) -> object:
        chosen = {option: groups if value == "k" else value for option, value in settings.items()}
        return getattr(load("sklearn.cluster"), name)(**chosen).fit(points)

    return run


def _linkage(name: str) -> tuple[str, dict[str, Peer]]:
    def by_matrix(points: Any, groups: int) -> object:
        square = load("sklearn.metrics").pairwise_distances(points)
        return load("fastcluster").linkage(
            load("scipy.spatial.distance").squareform(square, checks=False), name.lower()
        )

    def by_vectors(points: Any, groups: int) -> object:
        return load("fastcluster").linkage_vector(points, name.lower())

    arguments = f'k, 1, Method -> {{"Agglomerate", "Linkage" -> "{name}"}}'
    return arguments, {"fastcluster": by_vectors if name == "Ward" else by_matrix}


def _edit_linkage(texts: Any, groups: int) -> object:
    square = load("rapidfuzz.process").cdist(
        texts, texts, scorer=load("rapidfuzz.distance").Levenshtein.distance, workers=-1
    )
    return load("fastcluster").linkage(load("scipy.spatial.distance").squareform(square, checks=False))


def _faiss(points: Any, groups: int) -> object:
    narrow = points.astype("float32")
    means = load("faiss").Kmeans(points.shape[1], groups, max_points_per_centroid=len(points))
    means.train(narrow)
    return means.assign(narrow)


def _mixtures(points: Any, groups: int) -> object:
    return [load("sklearn.mixture").GaussianMixture(count).fit(points).bic(points) for count in range(1, 11)]


def _medoids(points: Any, groups: int) -> object:
    return load("kmedoids").fasterpam(load("sklearn.metrics").pairwise_distances(points), groups)


_TREE = 'k, 1, Method -> "SpanningTree"', {"quitefastmst": lambda x, k: load("quitefastmst").mst_euclid(x)}
_MEANS = 'k, 1, Method -> "KMeans"', {"scikit-learn": _scikit("KMeans", n_clusters="k"), "faiss": _faiss}
_HDBSCAN = {"fast_hdbscan": lambda x, k: load("fast_hdbscan").HDBSCAN(min_cluster_size=100).fit(x)}

CASES = {
    "tree-2d": Case(500_000, 2, 20, *_TREE),
    "tree-5d": Case(100_000, 5, 20, *_TREE),
    "tree-50d": Case(10_000, 50, 20, *_TREE),
    "strings": Case(5000, 16, 25, 'k, 1, Method -> "Agglomerate"', {"RapidFuzz and fastcluster": _edit_linkage}),
    "complete": Case(4000, 10, 10, *_linkage("Complete")),
    "ward": Case(20_000, 2, 10, *_linkage("Ward")),
    "kmeans-1d": Case(
        500_000, 1, 8, _MEANS[0], {"Ckmeans.1d.dp": lambda x, k: load("ckmeans_1d_dp").ckmeans(x[:, 0], k)}
    ),
    "kmeans-10d": Case(500_000, 10, 32, *_MEANS),
    "kmeans-128d": Case(50_000, 128, 64, *_MEANS),
    "kmedoids": Case(8000, 10, 10, 'k, 1, Method -> "KMedoids"', {"FasterPAM": _medoids}),
    "dbscan": Case(
        500_000,
        2,
        20,
        'Automatic, 1, Method -> {"DBSCAN", "NeighborhoodRadius" -> 0.15, "MinPoints" -> 10}',
        {"dbscan": lambda x, k: load("dbscan").DBSCAN(x, 0.15, 10)},
    ),
    "mixture": Case(30_000, 5, 5, 'Automatic, 1, Method -> "GaussianMixture"', {"scikit-learn": _mixtures}),
    "meanshift": Case(
        50_000,
        2,
        8,
        'Automatic, 1, Method -> {"MeanShift", "Kernel" -> "Flat", "NeighborhoodRadius" -> 2, "BinSeeding" -> True}',
        {"scikit-learn": _scikit("MeanShift", bandwidth=2, bin_seeding=True)},
    ),
    "spectral": Case(
        10_000,
        2,
        5,
        'UpTo[k], 1, Method -> "Spectral"',
        {"scikit-learn": _scikit("SpectralClustering", n_clusters="k", affinity="nearest_neighbors")},
    ),
    "density-peaks": Case(
        6000, 2, 6, 'k, 1, Method -> "DensityPeaks"', {"pydpc": lambda x, k: load("pydpc").Cluster(x, autoplot=False)}
    ),
    "hdbscan": Case(200_000, 2, 20, 'Automatic, 1, Method -> {"HDBSCAN", "MinClusterSize" -> 100}', _HDBSCAN),
    "default": Case(200_000, 2, 20, "Automatic, 1", _HDBSCAN),
}
