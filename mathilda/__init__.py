"""The Wolfram Language for cluster analysis."""
