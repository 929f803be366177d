"""Do 95% intervals cover the population's value, and are p-values uniform under independence?"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from scipy.stats import kstest

import softcmp as sc

N = 300
KEYS = ["ari", "nmi", "purity", "kappa"]
#: Class shares, and how strongly the candidate leans towards the true class.
POPULATIONS = {
    "3 classes, strong": ([1 / 3] * 3, 2.5),
    "5 uneven classes, moderate": ([0.4, 0.25, 0.15, 0.12, 0.08], 1.8),
    "8 classes, weak": ([1 / 8] * 8, 1.2),
}
SHARES = {"4 even classes": [0.25] * 4, "4 uneven classes": [0.4, 0.3, 0.2, 0.1]}


def sample(rng, n, shares, lean, soft):
    names = [f"type {chr(97 + k)}" for k in range(len(shares))]
    truth = rng.choice(len(shares), n, p=shares)
    odds = np.exp(1.5 * (rng.normal(size=(n, len(shares))) + lean * np.eye(len(shares))[truth]))
    u = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=names)
    candidate = u if soft else pd.Categorical.from_codes(odds.argmax(axis=1), names)
    return pd.Categorical.from_codes(truth, names), candidate


def coverage(name, soft, trials):
    rng = np.random.default_rng(1)
    population = sc.compare(
        *sample(rng, 4 * 10**6, *POPULATIONS[name], soft), measures=KEYS
    ).metrics
    covered = 0
    for _ in range(trials):
        found = sc.bootstrap(*sample(rng, N, *POPULATIONS[name], soft), measures=KEYS, rng=rng)
        covered += (found["low"] <= population) & (population <= found["high"])
    return (
        f"| {name}, {'soft' if soft else 'hard'} | "
        + " | ".join(f"{c / trials:.1%}" for c in covered)
        + " |"
    )


def uniformity(name, soft, trials):
    rng = np.random.default_rng(2)
    samples = (sample(rng, N, SHARES[name], 0, soft) for _ in range(trials))
    p = np.array(
        [
            sc.permutation_test(*pair, measures=KEYS, n_resamples=199, rng=rng)["p_value"]
            for pair in samples
        ]
    )
    cells = (
        f"{(column <= 0.05).mean():.1%}; {kstest(column, 'uniform').statistic:.3f}"
        for column in p.T
    )
    return f"| {name}, {'soft' if soft else 'hard'} | " + " | ".join(cells) + " |"


def main(trials=2000):
    head = " | ".join(KEYS) + " |\n|---|--:|--:|--:|--:|"
    with ProcessPoolExecutor() as pool:
        covered = [
            pool.submit(coverage, name, soft, trials)
            for name in POPULATIONS
            for soft in (False, True)
        ]
        uniform = [
            pool.submit(uniformity, name, soft, trials) for name in SHARES for soft in (False, True)
        ]
        print(f"| coverage at N = {N}, {trials:,} samples | {head}")
        for job in covered:
            print(job.result(), flush=True)
        print(f"\n| share of p ≤ 0.05; largest gap from uniform | {head}")
        for job in uniform:
            print(job.result())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
