import math

import pytest

from mathilda.cluster import kernels
from mathilda.cluster.spaces import vectors


@pytest.fixture(params=["plain", "compiled"])
def kernel_mode(request, monkeypatch):
    """Run a test twice: with every kernel as plain Python, and with every kernel compiled."""
    threshold = 0 if request.param == "compiled" else math.inf
    monkeypatch.setattr(kernels, "WORK_TO_LOAD_NUMBA", threshold)
    monkeypatch.setattr(kernels, "WORK_TO_COMPILE", threshold)
    return request.param


@pytest.fixture(params=["all pairs", "k-d tree", "scan"])
def search_mode(request, monkeypatch):
    """Run a test with each way of searching vectors, however few they are."""
    monkeypatch.setattr(vectors, "FEWEST_INDEXED", math.inf if request.param == "all pairs" else 2)
    monkeypatch.setattr(vectors, "MOST_TREE_DIMENSIONS", 0 if request.param == "scan" else math.inf)
    return request.param
