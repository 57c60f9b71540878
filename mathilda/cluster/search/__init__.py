"""Nearest neighbours and minimum spanning trees: by k-d tree, by matrix products, or from all the distances."""
