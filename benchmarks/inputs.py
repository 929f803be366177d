"""Seeded inputs, and the peers' ways to the same answers."""

import numpy as np
from sklearn import metrics

SKLEARN = {
    "rand": metrics.rand_score,
    "ari": metrics.adjusted_rand_score,
    "fmi": metrics.fowlkes_mallows_score,
    "mi": metrics.mutual_info_score,
    "nmi": metrics.normalized_mutual_info_score,
    "ami": metrics.adjusted_mutual_info_score,
}
#: The measures of `compare` that scikit-learn also has, in the order of `by_sklearn`.
SHARED = [*SKLEARN, "homogeneity", "completeness", "v_measure"]


def labels(n, k, seed=0, shares=None):
    """Give two label vectors that agree on about 70% of the rows."""
    rng = np.random.default_rng(seed)
    a, noise = rng.choice(k, (2, n), p=shares)
    return a, np.where(rng.random(n) < 0.7, a, noise)


def memberships(n, k, seed=0, near=None):
    """Give memberships, leaning towards the labels ``near`` if there are any."""
    u = np.random.default_rng(seed).random((n, k))
    u **= 3
    if near is not None:
        u[np.arange(n), near % k] += 0.8
    u /= u.sum(axis=1, keepdims=True)
    return u


def by_sklearn(a, b):
    return [*(f(a, b) for f in SKLEARN.values()), *metrics.homogeneity_completeness_v_measure(a, b)]


def shared(comparison, keys=SHARED):
    return [comparison[key] for key in keys]
