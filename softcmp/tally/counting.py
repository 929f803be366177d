"""The pass itself: each block is checked and summed in one visit, while it is in cache."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

from softcmp.arrays import VECTOR_BLOCK, in_threads, row_blocks
from softcmp.inputs.memberships import BLOCK_VALUES
from softcmp.inputs.pair import Pair
from softcmp.tally.block import Block, read_block
from softcmp.tally.legend import Legends
from softcmp.tally.sums import TABLE, Sum, total
from softcmp.tally.table import check_dense
from softcmp.tally.tally import Tally

#: Blocks are added in at most this many runs, cut by N alone, whatever the number of threads.
_RUNS = 32


def tally_block(block: Block, needs: Iterable[Sum]) -> Tally:
    """Compute the table and the other needed sums of one block."""
    soft = block.legends.a.soft or block.legends.b.soft
    sums = {}
    for wanted in (TABLE, *needs):
        if wanted not in sums and (soft or not wanted.hardened):
            value = wanted.of(block.hardened if wanted.hardened else block)
            if value is not None:
                sums[wanted] = value
    weighted = block.weights is not None or (block.keep_totals and soft)
    n = int(total(block.counts, block))
    return Tally(block.legends, sums, n, block.dropped, weighted, block.spans)


def tally_part(
    pair: Pair, needs: Iterable[Sum], prepare: Callable[[Block], Block] | None = None
) -> Tally:
    """Tally rows that may be only part of the input, and so may be empty or lack a class."""
    legends = Legends.of(pair)
    needs = tuple(dict.fromkeys(needs))

    def visit(rows: slice) -> Tally:
        block = read_block(pair, legends, rows)
        return tally_block(prepare(block) if prepare else block, needs)

    blocks = row_blocks(len(pair), block_rows(legends))
    runs = [blocks[run] for run in row_blocks(len(blocks), -(-len(blocks) // _RUNS))]
    tally = reduce(add, in_threads(lambda run: reduce(add, map(visit, run)), runs))
    tally.dropped += pair.unmatched
    tally.absent, tally.source = pair.absent, pair
    return tally


def tally_pair(
    pair: Pair, needs: Iterable[Sum] = (), prepare: Callable[[Block], Block] | None = None
) -> Tally:
    """Tally and check a whole input; ``prepare`` alters each block first."""
    return tally_part(pair, needs, prepare).checked(pair.row_sums)


def block_rows(legends: Legends) -> int:
    """Choose how many rows make a block: few enough for the cache, yet more work than its table."""
    cells = legends.shape[0] * legends.shape[1]
    width = sum(len(legend.classes) for legend in (legends.a, legends.b) if legend.soft)
    if not width:
        return max(VECTOR_BLOCK, 2 * cells)
    check_dense(legends.shape, "Harden the memberships first: labels have no such limit.")
    rows = max(BLOCK_VALUES // width, min(2048, 10 * BLOCK_VALUES // width), cells // width, 1)
    return min(rows, max(VECTOR_BLOCK // 4, cells // width))
