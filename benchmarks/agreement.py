"""Hold 10,000 seeded comparisons against brute force over pairs, scikit-learn and genieclust."""

import sys
from pathlib import Path

import softcmp as sc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from oracles import check_random_comparison

COMPARISONS = 10_000


def main():
    for seed in range(COMPARISONS):
        check_random_comparison(sc.compare, seed)
    print(f"All {COMPARISONS:,} comparisons agree to 1e-7.")


if __name__ == "__main__":
    main()
