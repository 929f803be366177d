"""Whole processes, as multiples of the time that Python takes to import pandas."""

import compileall
import subprocess
import sys
from pathlib import Path

from harness import fastest, shown

import softcmp

DATA = Path(__file__).parents[1] / "data"
SOFTCMP = [sys.executable, "-m", "softcmp"]
SPECIES, FCM = DATA / "iris_species.csv", DATA / "iris_fcm.csv"


def time(*command):
    return fastest(lambda: subprocess.run(command, check=True, capture_output=True), budget=3)[0]


def main():
    compileall.compile_dir(Path(softcmp.__file__).parent, quiet=1)  # as installing does
    pandas = time(sys.executable, "-c", "import pandas")
    print("| process | time | multiple of `import pandas` | goal |\n|---|--:|--:|--:|")
    print(f"| `import pandas` | {shown(pandas)} | | |")
    for name, command, goal in (
        ("`import softcmp`", [sys.executable, "-c", "import softcmp"], 1.2),
        (
            "`from softcmp import compare`",
            [sys.executable, "-c", "from softcmp import compare"],
            1.2,
        ),
        ("`softcmp --help`", [*SOFTCMP, "--help"], 0.5),
        ("`softcmp compare`, iris", [*SOFTCMP, "compare", SPECIES, FCM], 2),
        ("`softcmp match`, iris", [*SOFTCMP, "match", SPECIES, FCM], None),
        ("`softcmp pairwise`, iris", [*SOFTCMP, "pairwise", SPECIES, FCM], None),
        ("`softcmp score`, iris", [*SOFTCMP, "score", SPECIES, FCM], None),
        ("`softcmp harden`, iris", [*SOFTCMP, "harden", FCM], None),
        ("`softcmp fcm`, iris", [*SOFTCMP, "fcm", DATA / "iris.csv", "-k", "3"], None),
        ("`softcmp measures`", [*SOFTCMP, "measures"], None),
    ):
        took = time(*command)
        target = "" if goal is None else f"{goal}" + " (missed)" * (took / pandas > goal)
        print(f"| {name} | {shown(took)} | {took / pandas:.2f} | {target} |", flush=True)


if __name__ == "__main__":
    main()
