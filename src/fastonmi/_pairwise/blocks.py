"""Computes score matrices, either directly or in blocks that are submitted to an executor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import ceil, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._alignment.encoding import align_node_indices
from .._alignment.pair import CoverPair, PairOptions
from .._cover import Cover, convert_to_incidence
from .._id_checks.aliases import IdAliasChecker
from .._id_checks.positions import has_vertex_names
from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.overlap.planner import count_overlaps_batch
from .._prepare import align_pair, build_pair
from .._scores.partitions import check_partitions
from .._scores.registry import UNIVERSE_SIZE_SCORE, Score
from .._utils.progress import show_progress_bar

if TYPE_CHECKING:
    from concurrent.futures import Executor

TARGET_BLOCK_COUNT = 64  # This balances the load on a small cluster while transferring each cover only a few times.
MAX_BATCH_PAIR_COUNT = 128  # With larger batches, the garbage collector runs twice as often.
MAX_BATCH_ELEMENT_COUNT = 8_000_000  # This limits the memberships and nodes that a batch keeps in memory.
# All covers of a block share one node index space unless it would exceed this multiple of their mean node count.
MAX_NODE_COUNT_RATIO = 8


class ScoringTask(NamedTuple):
    """The scores and the settings to apply to every pair."""

    scores: list[Score]
    universe: str | int | Cover | None
    options: PairOptions
    # If set, this receives the error of an inapplicable score, whose value is NaN. Otherwise the error is raised.
    inapplicable_handler: Callable[[Exception], object] | None = None


class NamedCover(NamedTuple):
    name: str  # This identifies the cover in error messages.
    cover: Cover


class Block(NamedTuple):
    """A submatrix of the score matrix. If columns is None, the covers in rows are compared with each other."""

    row_offset: int
    rows: list[NamedCover]
    column_offset: int
    columns: list[NamedCover] | None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows if self.columns is None else self.columns)

    def is_triangle(self, task: ScoringTask) -> bool:
        """Return whether the block is symmetric, so that only its upper triangle is computed."""
        return self.columns is None and task.universe != "first" and all(score.is_symmetric for score in task.scores)

    def count_pairs(self, task: ScoringTask) -> int:
        row_count, column_count = self.shape
        return row_count * (row_count + 1) // 2 if self.is_triangle(task) else row_count * column_count


class Mismatch(NamedTuple):
    """A probable node ID mismatch at one entry of the score matrix."""

    row: int
    column: int
    error: Exception


MismatchHandler = Callable[[Mismatch], None]
ProgressCallback = Callable[[int], object]


class MismatchCounter:
    """Counts the mismatches of each cover.

    Among many pairs, some fail an ID check by chance, so a cover is rejected only if a third of its pairs fail.
    """

    def __init__(self, full_block: Block, task: ScoringTask) -> None:
        row_count, column_count = full_block.shape
        # A cover index enumerates the row covers and then the column covers, if there are any.
        if full_block.columns is None:
            self.first_column_index = 0
            self.pair_counts = [(row_count - 1) * (1 if full_block.is_triangle(task) else 2)] * row_count
        else:
            self.first_column_index = row_count
            self.pair_counts = [column_count] * row_count + [row_count] * column_count
        self.mismatch_counts = Counter[int]()

    def record_mismatch(self, mismatch: Mismatch) -> None:
        """Count mismatch for both of its covers, and raise its error if either reaches the limit."""
        for cover_index in (mismatch.row, self.first_column_index + mismatch.column):
            self.mismatch_counts[cover_index] += 1
            if 3 * self.mismatch_counts[cover_index] >= self.pair_counts[cover_index]:
                raise mismatch.error


def compute_score_matrices(
    full_block: Block, task: ScoringTask, executor: Executor | None, progress: bool
) -> dict[str, Array]:
    """Return the matrix of each score of task, keyed by score name."""
    mismatch_handler = MismatchCounter(full_block, task).record_mismatch
    with show_progress_bar(full_block.count_pairs(task), "pair", enabled=progress) as advance_progress:
        if executor is None:
            matrices = _score_block(full_block, task, mismatch_handler, advance_progress)
        else:
            matrices = _score_with_executor(full_block, task, executor, mismatch_handler, advance_progress)
    return {score.name: matrix for score, matrix in zip(task.scores, matrices, strict=True)}


def _add_cover_names(error: Exception, row_cover: NamedCover, column_cover: NamedCover) -> Exception:
    error_type = TypeError if isinstance(error, TypeError) else ValueError
    return error_type(f"{row_cover.name} against {column_cover.name}: {error}")


def _iterate_pairs(
    block: Block, task: ScoringTask, mismatch_handler: MismatchHandler
) -> Iterator[tuple[int, int, CoverPair]]:
    """Yield the row index, the column index and the CoverPair of each entry of block that must be computed."""
    workers = task.options.workers
    named_covers = block.rows + (block.columns or [])
    covers = [convert_to_incidence(named_cover.cover, workers) for named_cover in named_covers]
    parsed_universe = (
        convert_to_incidence(task.universe, workers) if isinstance(task.universe, Cover) else task.universe
    )
    max_node_count = MAX_NODE_COUNT_RATIO * sum(cover.node_count for cover in covers) / len(covers)
    aligned_covers: list[IncidenceMatrix] = []
    # The selection between vertex names and indices depends on the other cover, so it requires a pairwise alignment.
    if not any(map(has_vertex_names, [*covers, parsed_universe])):
        aligned_covers, universe = align_node_indices(covers, parsed_universe, workers, max_node_count)

    row_count, column_count = block.shape
    first_column_index = len(covers) - column_count
    is_triangle = block.is_triangle(task)
    strictest_score = max(task.scores, key=lambda score: (score.needs_partitions, score.needs_nodes))
    alias_checker = IdAliasChecker()
    id_errors: list[Exception] = []
    for i in range(row_count):
        for j in range(i if is_triangle else 0, column_count):
            y_index = first_column_index + j
            try:
                if aligned_covers:
                    x, y = aligned_covers[i], aligned_covers[y_index]
                else:
                    x, y, universe = align_pair(covers[i], covers[y_index], parsed_universe, workers)
                pair = build_pair(x, y, universe, task.options, id_errors.append, alias_checker)
            except (TypeError, ValueError) as error:
                raise _add_cover_names(error, named_covers[i], named_covers[y_index]) from error
            if id_errors:
                id_error = _add_cover_names(id_errors.pop(), named_covers[i], named_covers[y_index])
                if i != y_index:  # The pair of a cover with itself does not count as a mismatch.
                    mismatch_handler(Mismatch(block.row_offset + i, block.column_offset + j, id_error))
            if not strictest_score.supports_pair(pair):
                _report_inapplicable_score(pair, task, named_covers[i], named_covers[y_index])
            yield i, j, pair


def _report_inapplicable_score(
    pair: CoverPair, task: ScoringTask, row_cover: NamedCover, column_cover: NamedCover
) -> None:
    """Pass the reason why a score does not apply to task.inapplicable_handler, or raise it if that is None."""
    try:
        check_partitions(pair)  # This also reports an empty universe.
    except ValueError as error:
        named_error = _add_cover_names(error, row_cover, column_cover)
        if task.inapplicable_handler is None:
            raise named_error from error
        task.inapplicable_handler(named_error)


def _compute_batch_size(block: Block, task: ScoringTask) -> int:
    """Return the number of pairs to count in parallel, which speeds up pairs that are too small for multithreading.

    Batching requires a reducer_factory for every score.
    """
    if any(score.reducer_factory is None and score is not UNIVERSE_SIZE_SCORE for score in task.scores):
        return 1
    covers = [convert_to_incidence(named_cover.cover, 0) for named_cover in block.rows + (block.columns or [])]
    max_element_count = max(cover.membership_count + cover.node_index_bound for cover in covers)
    if isinstance(task.universe, Cover):
        max_element_count += convert_to_incidence(task.universe, 0).node_index_bound
    if task.options.singletons and isinstance(task.universe, int):
        max_element_count += task.universe
    return 1 + min(MAX_BATCH_PAIR_COUNT, MAX_BATCH_ELEMENT_COUNT // (max_element_count + 1))


def _score_block(
    block: Block, task: ScoringTask, mismatch_handler: MismatchHandler, advance_progress: ProgressCallback
) -> Array:
    """Return an array that is indexed by score, row and column."""
    matrices = np.full((len(task.scores), *block.shape), np.nan)
    if not matrices.size:
        return matrices
    entries = _iterate_pairs(block, task, mismatch_handler)
    batch_size = _compute_batch_size(block, task)
    while batch := list(islice(entries, batch_size)):
        for matrix, score in zip(matrices, task.scores, strict=True):
            applicable_entries = batch
            if task.inapplicable_handler:
                applicable_entries = [(i, j, pair) for i, j, pair in batch if score.supports_pair(pair)]
            if applicable_entries:
                row_indices, column_indices, pairs = zip(*applicable_entries, strict=True)
                matrix[row_indices, column_indices] = _score_batch(pairs, score, task.options.workers)
        advance_progress(len(batch))
    if block.is_triangle(task):
        lower_rows, lower_columns = np.tril_indices(block.shape[0], -1)
        matrices[:, lower_rows, lower_columns] = matrices[:, lower_columns, lower_rows]
    return matrices


def _score_batch(pairs: Sequence[CoverPair], score: Score, workers: int) -> list[float]:
    factory = score.reducer_factory
    if factory is not None:
        # The reducers are stored in pair.cache, where score.function finds their results.
        reducers = [pair.cache.setdefault(factory, factory(pair)) for pair in pairs if factory not in pair.cache]
        count_overlaps_batch(reducers, workers)
    return list(map(score.function, pairs))


def _run_executor_task(block: Block, task: ScoringTask) -> tuple[Array, list[Mismatch]]:
    """Return the scores of block and its mismatches, which the submitting process counts."""
    mismatches: list[Mismatch] = []
    return _score_block(block, task, mismatches.append, lambda pair_count: None), mismatches


def _split_block(full_block: Block, task: ScoringTask) -> Iterator[Block]:
    row_count, column_count = full_block.shape
    min_row_step = max(1, min(4, max(row_count, column_count) // 2))
    row_step = max(min_row_step, ceil(sqrt(full_block.count_pairs(task) / TARGET_BLOCK_COUNT)))
    # If there are fewer rows than row_step, wider blocks keep the pair count per block similar.
    column_step = row_step * max(1, row_step // max(row_count, 1))
    all_columns = full_block.rows if full_block.columns is None else full_block.columns
    is_triangle = full_block.is_triangle(task)
    for row_offset in range(0, row_count, row_step):
        for column_offset in range(row_offset if is_triangle else 0, column_count, column_step):
            is_diagonal = full_block.columns is None and column_offset == row_offset
            columns = None if is_diagonal else all_columns[column_offset : column_offset + column_step]
            yield Block(row_offset, full_block.rows[row_offset : row_offset + row_step], column_offset, columns)


def _score_with_executor(
    full_block: Block,
    task: ScoringTask,
    executor: Executor,
    mismatch_handler: MismatchHandler,
    advance_progress: ProgressCallback,
) -> Array:
    """Return the same array as _score_block, computed in blocks on executor."""
    from concurrent.futures import as_completed

    matrices = np.empty((len(task.scores), *full_block.shape))
    blocks_by_future = {}
    try:
        for block in _split_block(full_block, task):
            blocks_by_future[executor.submit(_run_executor_task, block, task)] = block
        for future in as_completed(blocks_by_future):
            block = blocks_by_future[future]
            block_matrices, mismatches = future.result()
            for mismatch in mismatches:
                mismatch_handler(mismatch)
            row_count, column_count = block.shape
            row_slice = slice(block.row_offset, block.row_offset + row_count)
            column_slice = slice(block.column_offset, block.column_offset + column_count)
            matrices[:, row_slice, column_slice] = block_matrices
            if full_block.is_triangle(task):
                matrices[:, column_slice, row_slice] = block_matrices.transpose(0, 2, 1)
            advance_progress(block.count_pairs(task))
    finally:
        for future in blocks_by_future:
            future.cancel()
    return matrices
