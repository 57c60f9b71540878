"""The types that the clustering code passes around. Kernels see only C-contiguous, writable arrays of these."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Numbers = NDArray[Any]  # machine numbers, or objects that are Python integers and fractions
Real = int | Fraction | float
