"""Nothing overlaps, is clipped or is too small, on our figures and on a user's."""

from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

import softcmp as sc
from softcmp.plot.sheet import figure_of


def runs(memberships):
    return {(k, m): memberships[:, :k] ** (1 / m) for k in (2, 3, 4) for m in (1.5, 2)}


def board(a, b):
    return sc.compare_many({"survey": a}, runs(b), measures="ari", row_sums="normalize")


PICTURES = {
    "confusion": lambda a, b, ax: sc.plot.confusion(sc.compare(a, b), ax=ax),
    "jaccard": lambda a, b, ax: sc.plot.jaccard(sc.match_clusters(a, b), ax=ax),
    "flow": lambda a, b, ax: sc.plot.flow(sc.compare(a, b), ax=ax),
    "memberships": lambda a, b, ax: sc.plot.memberships(sc.compare(a, b), ax=ax),
    "scatter": lambda a, b, ax: sc.plot.scatter(b, b, ax=ax),
    "leaderboard": lambda a, b, ax: sc.plot.leaderboard(board(a, b), ax=ax),
    "sweep": lambda a, b, ax: sc.plot.sweep(board(a, b), ax=ax),
    "pairwise": lambda a, b, ax: sc.plot.pairwise(
        sc.compare_pairwise(runs(b), row_sums="normalize"), ax=ax
    ),
}


def drawn_texts(figure, monkeypatch):
    """Give each text that a drawing of the figure really shows, with its outline."""
    seen, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            seen[text] = text.get_window_extent(renderer)
        draw(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(figure).draw()
    return seen


def check_readable(figure, monkeypatch):
    texts = drawn_texts(figure, monkeypatch)
    assert len(texts) > 5
    for text, box in texts.items():
        assert text.get_size() >= 6, text
        assert Bbox.union([box, figure.bbox]).size == pytest.approx(figure.bbox.size, abs=1), text
    upright = [(t, box.padded(-0.5)) for t, box in texts.items() if t.get_rotation() % 90 == 0]
    for (a, first), (b, second) in combinations(upright, 2):
        assert not first.overlaps(second), (a, b)


@pytest.mark.parametrize("picture", PICTURES)
def test_our_figure_fits_its_content(picture, survey, monkeypatch):
    check_readable(figure_of(PICTURES[picture](*survey, None)), monkeypatch)


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("picture", PICTURES)
def test_content_fits_a_small_figure_of_the_users(picture, layout, survey, monkeypatch):
    figure = Figure((4, 3.2), layout=layout)
    ax = figure.subplots()
    assert PICTURES[picture](*survey, ax) is ax
    assert figure.get_size_inches().tolist() == [4, 3.2]
    check_readable(figure, monkeypatch)


def test_panels_keep_apart(survey, monkeypatch):
    labels, memberships = survey
    some = {f"run {k}": memberships.argmax(axis=1) % k for k in range(2, 6)}
    panels = sc.plot.scatter(memberships, {"survey": labels}, some)
    check_readable(figure_of(panels), monkeypatch)
    for first, second in combinations(panels, 2):
        assert not first.get_tightbbox().overlaps(second.get_tightbbox())


def test_both_panels_of_a_heatmap_are_headed_and_share_a_colour_bar(monkeypatch):
    c = sc.compare(list("aab"), [[1, 0], [0.6, 0.4], [0, 1]])
    figure = figure_of(sc.plot.confusion(c, with_hardened=True))
    check_readable(figure, monkeypatch)
    shown = {text.get_text() for text in drawn_texts(figure, monkeypatch)}
    assert {"Soft", "Hardened", "Observations"} <= shown


@pytest.mark.parametrize("picture", ["confusion", "jaccard", "flow", "memberships", "scatter"])
def test_names_are_shown_as_typed(picture, monkeypatch):
    names = ["$x$", "_hidden", r"$\bad{$", "<b>"]
    memberships = sc.labels_to_matrix(names)
    drawn = PICTURES[picture](names, memberships, None)
    texts = [t for t in drawn_texts(figure_of(drawn), monkeypatch) if not t.get_parse_math()]
    assert set(names) <= {text.get_text().removesuffix(" (1)") for text in texts}


def test_names_that_differ_in_the_middle_stay_apart_when_cut():
    names = [f"Arid shrublands ({kind} subformation)" for kind in ("Acacia", "Chenopod")]
    ax = sc.plot.confusion(sc.compare(names, [1, 2]), ax=Figure((3, 2)).subplots())
    first, second = (label.get_text() for label in ax.get_yticklabels())
    assert ("Aca" in first, "Che" in second, len(second) < len(names[1])) == (True, True, True)


def test_a_huge_table_is_cut_and_says_so():
    labels = np.arange(3000)
    ax = sc.plot.confusion(sc.compare(labels, labels[::-1], measures="ari"))
    assert len(ax.get_yticklabels()) == 120
    assert any("Showing 120 of 3,000 rows" in text.get_text() for text in ax.texts)


def test_no_global_style_changes(tmp_path):
    before = dict(mpl.rcParams.copy())
    c = sc.compare(list("aab"), [1, 2, 2])
    sc.plot.save(c, tmp_path / "a.pdf")
    c.to_html()
    assert dict(mpl.rcParams.copy()) == before
