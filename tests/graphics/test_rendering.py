"""Pictures as files and as characters."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from mathilda.graphics import character_plot, image_bytes
from tests.language import Run

PLOTS = [
    'ListPlot[<|"a" -> {{0, 0}, {1, 2}}, "b" -> {{5, 5}}|>, PlotMarkers -> Automatic]',
    "ListLinePlot[{3, 1, Missing[], 2, 4}, Filling -> Axis]",
    "ListPointPlot3D[{{1, 2, 3}, {4, 5, 7}}]",
    "Plot[Tan[x], {x, -2, 2}]",
    "GraphicsRow[{Histogram[{1, 2, 2}], BarChart[{{1, 2}, {3, -1}}]}]",
    "MatrixPlot[{{1, -2}, {0, 3}}, PlotLegends -> Automatic, Mesh -> All]",
    'Graphics[{Circle[], Text["a", {0, Pi}]}, AspectRatio -> 1/GoldenRatio, Ticks -> {{{0, "zero"}}, None}]',
]


def pixels(source):
    return imread(io.BytesIO(image_bytes(Run(source).value)))[..., :3]


@pytest.mark.parametrize("source", PLOTS)
def test_a_plot_has_ink_and_fits_its_characters(source):
    assert pixels(source).min() < 0.5
    lines = character_plot(Run(source).value, 50, 12).split("\n")
    assert 3 < len(lines) <= 12
    assert max(map(len, lines)) <= 50


def test_directives_hold_within_their_list_and_later_marks_lie_on_top():
    image = pixels("Graphics[{Red, {Blue, Rectangle[{0, 0}, {2, 1}]}, Rectangle[{1, 0}]}, ImageSize -> {200, 100}]")
    assert image.shape == (100, 200, 3)
    assert np.array_equal(image[50, [60, 140]], [(0, 0, 1), (1, 0, 0)])


def test_labels_are_literal():
    svg = image_bytes(Run('ListPlot[{1, 2}, PlotLabel -> "$x^$ <b>", PlotLegends -> {"_a"}]').value, "svg")
    assert {"$x^$ <b>", "_a"} <= set(ElementTree.fromstring(svg).itertext())


def test_a_crowd_of_points_is_stored_as_pixels():
    svg = image_bytes(Run("ListPlot[Range[30000]]").value, "svg")
    assert b"<image" in svg
    assert len(svg) < 200_000


def test_a_point_as_a_label_has_six_digits():
    picture = Run('ExportString[Dendrogram[{{1.23456789, 2.5}, {3.5, 4.5}}], "SVG"]').value
    assert "{1.23457, 2.5}" in picture
