"""Time the pictures and the page at a million rows, from the result to the written file."""

import tempfile
from pathlib import Path

import matplotlib
import numpy as np
from harness import seconds, shown

import softcmp as sc


def main(n=10**6, k=10):
    matplotlib.use("agg")
    rng = np.random.default_rng(0)
    labels = rng.integers(k, size=n)
    memberships = rng.dirichlet([0.3] * k, n)
    memberships[np.arange(n), labels] += 1
    memberships /= 2
    data = 3 * rng.normal(size=(k, 4))[labels] + rng.normal(size=(n, 4))
    c = sc.compare(labels, memberships)

    print(f"| {n:,} rows, {k} classes | time |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        png = Path(folder, "picture.png")
        sc.plot.save(c, png)  # loads matplotlib and its fonts
        work = {
            "confusion heatmap, as PNG": lambda: sc.plot.save(c, png),
            "flow diagram, as PNG": lambda: sc.plot.save(sc.plot.flow(c), png),
            "membership bars, as PNG": lambda: sc.plot.save(sc.plot.memberships(c), png),
            "two scatter panels, as PNG": lambda: sc.plot.save(
                sc.plot.scatter(data, labels, memberships), png
            ),
            "the page": lambda: c.to_html(Path(folder, "page.html")),
        }
        for name, call in work.items():
            print(f"| {name} | {shown(seconds(call)[0])} |", flush=True)


if __name__ == "__main__":
    main()
