"""Inputs on which other tools go wrong. Fractions are exact, from the definitions."""

import math

import numpy as np
import pytest

import softcmp as sc
from softcmp.measures.registry import MEASURES

THIRDS = [1, 1, 1, 2, 2, 2, 3, 3, 3]
U = [(0.75, 0.25), (0.75, 0.25), (0.25, 0.75), (0.25, 0.75)]
WEIGHTED = {"rand": 49 / 85, "ari": 39 / 209, "jaccard": 11 / 29}


@pytest.mark.parametrize(
    ("a", "b", "options", "expected"),
    [
        (
            THIRDS,
            [1, 1, 2, 2, 2, 2, 3, 3, 3],
            {},
            {
                "rand": 31 / 36,
                "ari": 9 / 14,
                "jaccard": 7 / 12,
                "fmi": 0.7378647873726218,
                "mi": 0.8486855577264172,
                "nmi": 0.786013103263073,
                "ami": 0.6917422851154034,
                "homogeneity": 0.7725068857142602,
                "completeness": 0.8,
                "purity": 8 / 9,
                "nca": 5 / 6,
                "psi": 0.7236842105263157,
            },
        ),
        (
            THIRDS,
            [1, 2] * 4 + [1],
            {},
            {"ari": -2 / 17, "jaccard": 3 / 22, "fmi": 1 / 4, "ami": -0.14408847933784222},
        ),
        ([0, 0, 1, 1], [0, 0, 0, 0], {}, {"homogeneity": 0, "completeness": 1}),
        ([0, 0, 1, 1], [0, 1, 2, 3], {}, {"homogeneity": 1, "completeness": 1 / 2}),
        (U, [0, 0, 1, 1], {}, {"rand": 5 / 8, "ari": 8 / 35, "jaccard": 5 / 14}),
        (U, U, {}, {"ari": 8 / 143, "frobenius_ari": 1}),
        ([0, 0, 1, 1, 1], [0, 0, 0, 1, 1], {"weights": np.arange(1, 6)}, WEIGHTED),
        ([0, 0, 1, 1, 1], [0, 0, 0, 1, 1], {"weights": np.arange(1, 6) / 1000}, WEIGHTED),
    ],
)
def test_known_values(a, b, options, expected):
    c = sc.compare(a, b, **options)
    assert {key: c[key] for key in expected} == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize(
    ("table", "expected", "tolerance"),
    [
        ([[1.5, 0.5], [0.5, 1.5]], {"mi": 0.13081203594113696, "nmi": 0.18872187554086714}, 1e-13),
        ([[1e12, 1], [1, 1]], {"mi": 2.5858432393614692e-11, "nmi": 0.46278454211496621}, 1e-4),
        ([[1e12, 1], [1, 1]], {"ari": 0.499999999998}, 1e-14),
        ([[1e12, 1], [1, 1]], {"ami": 0.46278454211496621}, 1e-4),  # E[MI] is below 1e-21
        ([[45000, 15000], [15000, 45000]], {"ari": 119995 / 479992}, 1e-14),
        ([[5, 4], [4, 0]], {"matched_accuracy": 8 / 13, "nca": 4 / 9}, 1e-14),
    ],
)
def test_known_tables(table, expected, tolerance):
    c = sc.compare_table(table, reference_in="rows")
    assert {key: c[key] for key in expected} == pytest.approx(expected, rel=tolerance, abs=0)


def test_a_fractional_table_has_no_pair_measures():
    c = sc.compare_table([[1.5, 0.5], [0.5, 1.5]], reference_in="rows")
    assert not {"rand", "ari", "ami", "frobenius_ari", "euclidean_agreement"} & set(c.metrics.index)
    assert "fractional" in c.notes[0]
    keys = ["ari", "ami", "overlap", "euclidean_agreement", "ndc", "campello_ari", "frobenius_ari"]
    assert (
        sc.compare_table([[1.5, 0.5], [0.5, 1.5]], reference_in="rows", measures=keys)
        .metrics.isna()
        .all()
    )


@pytest.mark.parametrize("weights", [None, "uneven"])
@pytest.mark.parametrize("labels", [[7] * 9, list(range(9)), [7], [1, 1, 3, 3], THIRDS])
def test_identical_partitions_score_exactly_the_best(labels, weights):
    weights = weights and np.sqrt(np.arange(len(labels)) + 0.1)
    for key, value in sc.compare(labels, labels, measures="all", weights=weights).metrics.items():
        assert key == "mi" or value == MEASURES[key].best, key


@pytest.mark.parametrize("weights", [None, np.sqrt(np.arange(1, 51))])
def test_one_class_against_singletons(weights):
    for a, b in ((np.zeros(50), np.arange(50)), (np.arange(50), np.zeros(50))):
        c = sc.compare(a, b, measures=["ari", "nmi", "ami", "fmi", "rand"], weights=weights)
        assert c.metrics.tolist() == [0] * 5


def test_independent_partitions_share_exactly_nothing():
    c = sc.compare_table(np.outer([1, 3, 7], [2, 5, 11, 13]), reference_in="rows")
    assert [c[key] for key in ("mi", "nmi", "homogeneity", "v_measure")] == [0] * 4


def test_an_undefined_measure_is_nan_and_costs_no_other():
    with pytest.warns(sc.SoftcmpWarning, match="only one class"):
        assert math.isnan(sc.normalized_clustering_accuracy([1, 1, 1], [1, 1, 2]))
    c = sc.compare([1, 1, 1], [1, 1, 2])
    assert (c.to_dict()["metrics"]["nca"], c["purity"]) == (None, 1)
    assert any("nca" in note for note in c.notes)


@pytest.mark.parametrize("dtype", [np.uint8, bool])
def test_narrow_one_hot_does_not_wrap(dtype):
    one_hot = np.eye(2, dtype=dtype).repeat(1000, axis=0)
    assert sc.get_conf_mat(one_hot, one_hot).to_numpy().tolist() == [[1000, 0], [0, 1000]]


def test_float32_sums_do_not_drift():
    u = np.broadcast_to(np.float32([0.1, 0.9]), (10**7, 2))
    np.testing.assert_allclose(sc.get_conf_mat(u, u), [[1e5, 9e5], [9e5, 81e5]], rtol=1e-6)


def test_vanishing_memberships_do_not_underflow():
    u = np.array([[1, 0, 5e-324], [0, 1, 1e-300], [1, 1e-200, 0]] * 50)
    assert sc.compare(u, u)["nmi"] == pytest.approx(1)


def test_classes_near_n_need_no_dense_table():
    a = np.arange(200_000) // 2
    c = sc.compare(a, np.roll(a, 1))
    assert (c["purity"], c["fmi"]) == (0.5, 0)
    assert "nca" not in c
    assert c.to_dict()["confusion"] is None
    assert len(str(c).splitlines()) < 120
    with pytest.raises(sc.SoftcmpError, match=r"100,000 × 100,000 cells \(80.0 GB\)"):
        sc.get_conf_mat(a, a)


def test_the_sparse_matching_is_the_dense_one(monkeypatch):
    rng = np.random.default_rng(0)
    keys = ["matched_accuracy", "nca", "psi"]
    for k in (5, 40, 90):
        a, b = rng.integers(40, size=150), rng.integers(k, size=150)
        dense = sc.compare(a, b, measures=keys).metrics
        with monkeypatch.context() as patch:
            patch.setattr("softcmp.measures.assignment.MOST_MATCHED_CELLS", 10)
            np.testing.assert_allclose(sc.compare(a, b, measures=keys).metrics, dense, atol=1e-9)
