"""The default method."""

from mathilda.cluster.choice import choose
from mathilda.cluster.method import Method, Mode

METHOD = Method("Automatic", "chooses the method and the count from the data", choose, Mode.ANY)
