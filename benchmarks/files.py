"""The command line on large CSV files, against a script that uses pandas.read_csv and a merge.

Both start a new process and find the purity of memberships against labels in another order.
With --large, it also shows how time and memory grow at ten times the rows (a 4 GB file).
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import HEADER, race, seconds, shown

from softcmp.files.writing import write_csv

SOFTCMP = [sys.executable, "-m", "softcmp"]
SCRIPT = """
import sys
import pandas as pd
labels, memberships = map(pd.read_csv, sys.argv[1:])
table = labels.merge(memberships, on="id").drop(columns="id").groupby("label").sum()
print(table.max().sum() / table.sum().sum())
"""
BLOCK = 100_000


def write_files(folder, rows, classes=20):
    rng = np.random.default_rng(0)
    paths = [Path(folder, "labels.csv"), Path(folder, "memberships.csv")]
    with paths[0].open("wb") as labels, paths[1].open("wb") as memberships:
        for start, order in zip(
            range(0, rows, BLOCK), rng.permutation(rows).reshape(-1, BLOCK), strict=True
        ):
            ids = [f"plot{i}" for i in range(start, start + BLOCK)]
            frame = pd.DataFrame(rng.dirichlet([0.3] * classes, BLOCK), ids).add_prefix("c")
            write_csv(frame, memberships, header=not start)
            frame = pd.DataFrame({"label": order % 30}, [f"plot{i}" for i in order])
            write_csv(frame, labels, header=not start)
    return paths


def command(paths):
    return [*SOFTCMP, "compare", *paths, "--measures", "purity", "--format", "csv"]


def ours(paths):
    output = subprocess.check_output(command(paths), stderr=subprocess.DEVNULL, text=True)
    names, values = (line.split(",") for line in output.splitlines())
    return float(values[names.index('"purity"')])


def script(paths):
    return float(subprocess.check_output([sys.executable, "-c", SCRIPT, *paths]))


def peak_megabytes(arguments):
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    growth = []
    print(HEADER)
    for rows in (10**6, 10**7) if "--large" in sys.argv else (10**6,):
        with tempfile.TemporaryDirectory() as folder:
            paths = write_files(folder, rows)
            if rows == 10**6:
                race(
                    "`softcmp compare`, CSV of 10⁶ × 20 memberships against labels, joined by id",
                    lambda paths=paths: ours(paths),
                    {f"pandas {pd.__version__} script": lambda paths=paths: script(paths)},
                    goal=2,
                )
            growth.append((rows, *seconds(lambda paths=paths: peak_megabytes(command(paths)))))
    print("\n| rows of CSV | time | peak memory |\n|--:|--:|--:|")
    for rows, duration, megabytes in growth:
        print(f"| {rows:,} | {shown(duration)} | {megabytes:,.0f} MB |")


if __name__ == "__main__":
    main()
