"""Implements --all-pairs, which scores every pair of input files."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations, product

import numpy as np

from .._alignment.pair import PairOptions
from .._kernels.core.id_types import Array
from .._pairwise.blocks import Block, NamedCover, ScoringTask, compute_score_matrices
from .._plot import heatmap
from .._scores.registry import UNIVERSE_SIZE_SCORE, select_scores
from .._utils.param_validation import normalize_workers
from .._utils.progress import show_kernel_progress
from .._utils.text import escape_unprintable
from .inputs import TRUTH_SIDE, check_shared_level, describe_universe, read_input_cover, read_universe
from .output import Record, convert_plot_errors, format_score, print_diagnostic, print_table
from .parser import get_explicit_options


def generate_records(args: Namespace) -> Iterator[Record]:
    """Yield a record for each pair of files, and write the output of --plot."""
    paths = _get_unique_paths(args)
    named_covers = [NamedCover(path, read_input_cover(path, args, TRUTH_SIDE)) for path in paths]
    check_shared_level([named_cover.cover.format for named_cover in named_covers], args)
    full_block = Block(0, named_covers, 0, None)
    scores = [*select_scores(args.score_names, args.score_options), UNIVERSE_SIZE_SCORE]
    explicit_options = get_explicit_options(args, ["disjoint_pairs", "min_size", "singletons"])
    pair_options = PairOptions(workers=normalize_workers(args.workers), **explicit_options)
    inapplicable_score_errors: list[Exception] = []
    task = ScoringTask(scores, read_universe(args), pair_options, inapplicable_score_errors.append)
    with show_kernel_progress("current pair"):
        score_matrices = compute_score_matrices(full_block, task, None, progress=True)

    incomplete_score_names = [name for name in args.requested_score_names if np.isnan(score_matrices[name]).any()]
    if incomplete_score_names:
        print_diagnostic(
            f"cannot compute {', '.join(incomplete_score_names)} for pairs such as {inapplicable_score_errors[0]}"
        )

    for i, j in _generate_index_pairs(len(paths), args.output_format, full_block.is_triangle(task)):
        record: Record = {"x": paths[i], "y": paths[j]}
        for score_name in args.score_names:
            score_value = score_matrices[score_name][i, j]
            record[score_name] = None if np.isnan(score_value) else float(score_value)
        record["nodes"] = int(score_matrices[UNIVERSE_SIZE_SCORE.name][i, j])
        record["universe"] = args.universe or "union"
        yield record

    if args.plot:
        plotted_score_names = args.requested_score_names or args.score_names[:1]
        _save_heatmap({name: score_matrices[name] for name in plotted_score_names}, paths, args.plot)


def _get_unique_paths(args: Namespace) -> list[str]:
    return list(dict.fromkeys(args.paths))


def _generate_index_pairs(path_count: int, output_format: str | None, is_symmetric: bool) -> Iterable[tuple[int, ...]]:
    """Return the (row, column) indices of the matrix entries to output, in row-major order.

    The table requires every entry. CSV and JSON omit the diagonal, and also the lower triangle if `is_symmetric`.
    """
    path_indices = range(path_count)
    if not output_format:
        return product(path_indices, repeat=2)
    return combinations(path_indices, 2) if is_symmetric else permutations(path_indices, 2)


def _save_heatmap(score_matrices: dict[str, Array], paths: list[str], image_path: str) -> None:
    plotted_matrices = {name: matrix for name, matrix in score_matrices.items() if not np.isnan(matrix).all()}
    if not plotted_matrices:
        raise ValueError(f"--plot requires a score that applies to at least one pair; got {', '.join(score_matrices)}")
    file_names = list(map(os.path.basename, paths))
    labels = file_names if len(set(file_names)) == len(paths) else paths
    with convert_plot_errors(image_path):
        heatmap(plotted_matrices, labels, image_path, columns=labels)


def print_summary(records: list[Record], args: Namespace) -> None:
    """Print a matrix for each score, and the universe. Print nothing for --csv, --json or incomplete `records`."""
    paths = _get_unique_paths(args)
    if args.output_format or len(records) < len(paths) ** 2:
        return
    off_diagonal_records = [record for record in records if record["x"] != record["y"]]
    for score_name in args.score_names:
        is_applicable = any(record[score_name] is not None for record in off_diagonal_records)
        if is_applicable or score_name in args.requested_score_names:
            _print_score_matrix(score_name, records, paths)

    universe_sizes = [record["nodes"] for record in off_diagonal_records]
    min_universe_size, max_universe_size = min(universe_sizes), max(universe_sizes)
    footer = f"universe: {describe_universe(args)}, n = {min_universe_size:,}"
    if min_universe_size < max_universe_size:
        footer += f" to {max_universe_size:,}"
        if not args.universe:
            footer += "; if an algorithm omits nodes, specify all nodes with --universe"
    print(footer)


def _print_score_matrix(score_name: str, records: list[Record], paths: list[str]) -> None:
    path_count = len(paths)
    rows = [[score_name, *map(str, range(1, path_count + 1))]]
    for i, path in enumerate(paths):
        row_records = records[i * path_count : (i + 1) * path_count]
        score_cells = [format_score(record[score_name]) for record in row_records]
        rows.append([f"{i + 1} {escape_unprintable(path)}", *score_cells])
    print_table(rows, text_column_count=1, stream=sys.stdout)
    print()
