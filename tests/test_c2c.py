"""The c2c workflow."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softcmp as sc

DATA = Path(__file__).parents[1] / "data"
# From the vignette of c2c 0.1.0: fuzzy c-means clusters in rows, iris species in columns.
IRIS = [
    [48.224994, 2.641100, 1.062747],
    [1.205211, 39.685901, 13.098060],
    [0.569795, 7.672999, 35.839193],
]


def test_c2cs_iris_metrics():
    m = sc.calculate_clustering_metrics(IRIS)
    found = [m.percentage_agreement, m.overall_purity, m.overall_entropy]
    np.testing.assert_allclose(found, [0.8250006, 0.8250006, 0.4504386], atol=1e-7)
    np.testing.assert_allclose(
        [*vars(m.class_purity).values(), *vars(m.class_entropy).values()],
        [
            [0.9286746, 0.7350715, 0.8130122],
            [0.9644999, 0.7937180, 0.7167839],
            [0.4325273, 0.9445730, 0.7629396],
            [0.2534101, 0.9036221, 0.9686891],
        ],
        atol=2e-7,
    )


def test_fuzzy_cmeans_and_the_example_files_give_c2cs_iris_table():
    x, species, stored = (
        pd.read_csv(DATA / f"iris{part}.csv", index_col=0) for part in ("", "_species", "_fcm")
    )
    for u in (stored, sc.fuzzy_cmeans(x, 3).memberships):
        np.testing.assert_allclose(sc.get_conf_mat(u, species), IRIS, atol=0.005)
        hard = sc.get_conf_mat(u, species, make_a_hard=True)
        assert hard.to_numpy().tolist() == [[50, 0, 0], [0, 47, 13], [0, 3, 37]]
        c = sc.compare(species, u)
        assert (round(c["ari"], 3), round(c.hardened["ari"], 4)) == (0.578, 0.7294)
        assert c["purity"] == sc.overall_purity(sc.get_conf_mat(u, species))


@st.composite
def sides(draw, n):
    """Draw a classification with missing rows, and its N×K form."""
    if draw(st.booleans()):
        labels = draw(st.lists(st.sampled_from([None, -1, 2, 10]), min_size=n, max_size=n))
        classes = sorted(set(labels) - {None})
        return labels, np.array([[float(x == c) for c in classes] for x in labels])
    k = draw(st.integers(2, 5))
    rows = np.array(
        draw(st.lists(st.lists(st.integers(0, 3), min_size=k, max_size=k), min_size=n, max_size=n))
    )
    rows = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)
    return rows, rows


@pytest.mark.filterwarnings("ignore:.*left out")
@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.integers(1, 8).flatmap(lambda n: st.tuples(sides(n), sides(n))), st.booleans(), st.booleans()
)
def test_the_confusion_matrix_is_a_transposed_times_b(pair, harden_a, harden_b):
    (a, matrix_a), (b, matrix_b) = pair
    if not (matrix_a.T @ matrix_b).any():
        with pytest.raises(sc.SoftcmpError, match="no observations"):
            sc.get_conf_mat(a, b)
        return
    x, y = (
        np.eye(m.shape[1])[m.argmax(axis=1)] * m.any(axis=1)[:, None] if harden else m
        for m, harden in ((matrix_a, harden_a), (matrix_b, harden_b))
    )
    found = sc.get_conf_mat(a, b, make_a_hard=harden_a, make_b_hard=harden_b)
    np.testing.assert_allclose(found, x.T @ y, atol=1e-14)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_a_long_product_is_summed_in_strips(layout):
    rng = np.random.default_rng(0)
    a, b = rng.dirichlet([1] * 20, 20_001), rng.dirichlet([1] * 30, 20_001)
    np.testing.assert_allclose(sc.get_conf_mat(layout(a), layout(b)), a.T @ b, rtol=1e-12)


def test_conversions_keep_ids_names_and_missing_rows():
    u = pd.DataFrame(
        [[0.2, 0.8], [np.nan, np.nan], [0.5, 0.5], [0, 0]], list("wxyz"), ["pine", "oak"]
    )
    hard = pd.DataFrame([[0, 1], [0, 0], [1, 0], [0, 0]], u.index, u.columns)
    pd.testing.assert_frame_equal(sc.get_hard(u), hard)
    labels = sc.matrix_to_labels(u)
    assert labels.dropna().to_dict() == {"w": "oak", "y": "pine"}
    pd.testing.assert_frame_equal(sc.labels_to_matrix(labels), hard)
    assert sc.matrix_to_labels(u.to_numpy()).tolist() == [1, None, 0, None]
    assert sc.matrix_to_labels(sc.labels_to_matrix(["oak", "oak"])).tolist() == ["oak", "oak"]
    with pytest.raises(sc.SoftcmpError, match="row_sums"):
        sc.get_hard(u * 7)


def test_hardening_many_columns():
    u = np.random.default_rng(0).dirichlet([1] * 300, 50)
    assert sc.matrix_to_labels(u).tolist() == u.argmax(axis=1).tolist()


def test_agreement_goes_by_name():
    labels = np.arange(1, 13)
    matrix = pd.DataFrame(np.eye(12), columns=[f"{k}.0" for k in labels]).sort_index(axis=1)
    assert sc.percentage_agreement(sc.get_conf_mat(labels, matrix)) == 1
    assert sc.compare(labels, matrix)["agreement"] == 1


def test_the_diagonal_of_an_unnamed_table_warns_when_it_misleads():
    with pytest.warns(sc.SoftcmpWarning, match="after matching it is 0.9"):
        assert sc.percentage_agreement([[1, 9], [9, 1]]) == 0.1
    assert sc.calculate_clustering_metrics([[1, 2, 3], [4, 5, 6]]).percentage_agreement is None
    with pytest.raises(sc.SoftcmpError, match="2 × 3"):
        sc.percentage_agreement([[1, 2, 3], [4, 5, 6]])


def test_empty_classes_change_no_metric():
    m = sc.calculate_clustering_metrics([[5, 5, 0], [0, 0, 0]])
    assert (m.overall_entropy, m.overall_purity) == (1, 0.5)
    assert m.class_purity.row_purity.isna().tolist() == [False, True]
    assert sc.overall_entropy([[3], [4]]) == 0


def test_totals_are_not_taken_for_a_class():
    table = pd.crosstab(pd.Series(list("aabb")), pd.Series(list("abbb")), margins=True)
    assert sc.compare_table(table, reference_in="rows").confusion.to_numpy().tolist() == [
        [1, 1],
        [0, 2],
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2], "two dimensions"),
        ([[1, -1]], "-1 in row 0, column 1"),
        ([[1, np.nan]], "nan"),
        ([[0, 0]], "no observations"),
        ([["a", "b"]], "not numbers"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than once"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(sc.SoftcmpError, match=message):
        sc.overall_purity(table)


def test_composite_needs_names():
    with pytest.raises(sc.SoftcmpError, match="share none"):
        sc.get_conf_mat(np.eye(2), np.eye(2), operator="composite")


def test_totals_that_are_rounded_wrong_or_a_class():
    names = ["none", "some", "Total"]
    rounded = pd.DataFrame(
        [[0.333, 0.042, 0.374], [0.083, 0.542, 0.626], [0.417, 0.583, 1]], names, names
    )
    assert sc.percentage_agreement(rounded) == pytest.approx(0.875)
    assert sc.percentage_agreement(pd.DataFrame(np.eye(3), names, names)) == 1
    with pytest.raises(sc.SoftcmpError, match="not the sum"):
        sc.overall_purity(pd.DataFrame([[1, 2], [3, 4], [4, 7]], names))


def test_a_table_that_pandas_read_keeps_its_classes_from_zero():
    table = pd.DataFrame([[5, 0, 0], [0, 0, 1], [0, 4, 0]], columns=["0", "2", "3"])
    assert sc.percentage_agreement(table) == 0.9
