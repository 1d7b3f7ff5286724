"""Taking a view away: running its "Copy as Python", and looking at the figures that it would save."""

import shutil
import tempfile
from contextlib import chdir

import numpy as np

from granviz.service import bin_edits, derived_edits, special_edits
from granviz.web.kit.page import PAGES
from granviz.web.kit.pictures import stills_in
from tests.helpers import sample
from tests.web.drawing import draw, regions, view_of


def script_of(page, session, query=""):
    return PAGES[page].script(view_of(page, session, query))


def variables_of(page, session, query="", others=(), **variables):
    """Those of the view's script, which runs beside the files of this workspace and of the `others`."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for own in (session, *others):
            shutil.copy(own.workspace.folder / "upload", own.head.name)
        exec(script_of(page, session, query), variables)
    assert_fit_for_paper(variables["result"].plot())
    assert variables["result"].headline in repr(variables["result"])
    return variables


def copied(page, session, query="", others=(), **variables):
    return variables_of(page, session, query, others, **variables)["result"]


def saved(page, session, query=""):
    """Each picture of the view, by name, as the figure that saving it gives."""
    figures = {name: still().figure() for name, still in stills_in(regions(page, session, query))}
    for figure in figures.values():
        assert_fit_for_paper(figure)
    return figures


def assert_fit_for_paper(figure):
    layout = figure.layout
    assert layout.title.text
    if not figure.data:
        assert layout.annotations[0].text  # says why
    if any(hasattr(trace, "xaxis") for trace in figure.data):
        for axes in (list(figure.select_xaxes()), list(figure.select_yaxes())):
            shown = [axis for axis in axes if axis.visible is not False]
            assert not shown or any(axis.title.text for axis in shown), f"an axis of “{layout.title.text}” has no title"


def assert_same_numbers(figure, other):
    assert len(figure.data) == len(other.data) > 0
    for trace, twin in zip(figure.data, other.data, strict=True):
        for name in filter(trace.__contains__, ("x", "y", "z", "values", "marker.color")):
            own, twins = np.asarray(trace[name]), np.asarray(twin[name])
            if own.dtype.kind == "f":
                np.testing.assert_allclose(own, twins, atol=1e-9)
            else:
                assert own.tolist() == twins.tolist()


def assert_copied(page, session, query, pictures):
    """`pictures` has, for the name of each on the page, the keywords of the `plot` that gives it."""
    result, figures = copied(page, session, query), saved(page, session, query)
    assert " ".join(result.headline.split()) in draw(page, session, query)
    for name, keywords in pictures.items():
        assert_same_numbers(result.plot(**keywords), figures[name])


def tick_texts(page, session, query=""):
    """On the axes of the view's pictures."""
    axes = (axis for own in saved(page, session, query).values() for axis in (*own.select_xaxes(), *own.select_yaxes()))
    return " ".join(text for axis in axes for text in axis.ticktext or ())


def edited_penguins(opened):
    """With weights, a special value, hand-made cuts of a numeric target, and a derived column."""
    frame = sample("penguins").to_pandas().assign(w=lambda rows: 1 + rows.index % 2)
    latest = opened(frame, target="body_mass_g", weights="w")
    special_edits.set_special(latest(), "flipper_length_mm", "190")
    bin_edits.type_cuts(latest(), "body_mass_g", "3500, 5000")
    derived_edits.add_axis(latest(), ["bill_length_mm", "bill_depth_mm"], "pca", "PC1")
    return latest
