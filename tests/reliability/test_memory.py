"""Enormous results are declined, and the session goes on."""

import sys

import pytest

ENORMOUS = [
    "DistanceMatrix[points]",
    "DistanceMatrix[points, points]",
    "DistanceMatrix[Range[20000]]",
    "CoClusteringMatrix[points, 2]",
    'FindClusters[points, 2, Method -> {"Agglomerate", "Linkage" -> "Complete"}]',
    'Agglomerate[points, Linkage -> "Average"]',
    'ClusteringTree[points, Linkage -> "WeightedAverage"]',
    'Dendrogram[points, Linkage -> "Complete"]',
    'FindClusters[points, Method -> {"JarvisPatrick", "NeighborCount" -> 10^5}]',
    'FindClusters[{0, 1, 3, 50}, 2, Method -> {"KMeans", "Restarts" -> 10^12}]',
    'FindClusters[RandomReal[1, {4, 10^5}], Method -> "GaussianMixture"]',
    'LearnDistribution[RandomReal[1, {4, 10^5}], Method -> "Multinormal"]',
    "RandomVariate[LearnDistribution[{1, 2, 4}], 10^12]",
    "Nearest[points, points, All]",
    'ClusterClassify[N[Range[10^4]], 10^4][points[[All, 1]], "Probabilities"]',
]
LIMITED = f"""
import resource, warnings
resource.setrlimit(resource.RLIMIT_AS, (8_000_000 * 1024,) * 2)
session = mathilda.Session()
session["points"] = clouds(10**6)
for source in {ENORMOUS}:
    with warnings.catch_warnings(record=True) as messages:
        warnings.simplefilter("always")
        session.evaluate(source + ";")
    print(source, any("::nomem" in str(message.message) for message in messages), flush=True)
print(session.evaluate('Min[Length /@ FindClusters[points, 2, Method -> "KMeans"]]'))
print(session.evaluate("Length[DistanceMatrix[points[[;; 3000]]]]"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_enormous_results_are_declined_and_large_ones_are_not(start):
    assert start(LIMITED)() == [*(f"{source} True" for source in ENORMOUS), "500000", "3000"]
