"""The default method's first choice, by name."""

from mathilda.cluster.choice.search import part_by_valleys
from mathilda.cluster.method import Method, Mode

METHOD = Method("DensityValleys", "parts the data where valleys of low density cross it", part_by_valleys, Mode.ANY)
