"""The number tower and exact algebra: the only doors to mpmath and SymPy."""
