"""Scores each FOUND file against one TRUTH file."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .._comparison import Comparison, compare
from .._cover import Cover
from .._io.parsing.source import FileError
from .._scores import SCORES
from .._utils.atomic_write import open_atomic
from .._utils.progress import show_progress_bar
from .._utils.text import escape_unprintable
from .inputs import (
    FOUND_SIDE,
    TRUTH_SIDE,
    check_shared_level,
    check_shift,
    describe_universe,
    get_default_universe,
    read_input_cover,
    read_universe,
)
from .output import (
    PROGRAM_FORMATS,
    REPORTED_ERROR_TYPES,
    CsvWriter,
    ErrorRecord,
    Record,
    convert_plot_errors,
    format_error,
    format_score,
    print_diagnostic,
    print_table,
    print_warning,
)
from .parser import get_explicit_options

# Each field of the Chance tuple has an output key, which is the score name followed by this suffix.
_CHANCE_KEY_SUFFIXES = {"mean": "_chance_mean", "std": "_chance_std", "p_value": "_p_value", "adjusted": "_adjusted"}
_CHANCE_TABLE_SUFFIXES = ("", "_chance_mean", "_adjusted", "_p_value")


class _NoMatchesError(Exception):
    """Raised inside `open_atomic` to discard a matches file for which no FOUND file was scored."""


def generate_records(args: Namespace) -> Iterator[Record | ErrorRecord]:
    """Yield a record for each FOUND file, and write the output of --matches and --plot."""
    truth_path, *found_paths = args.paths
    universe = read_universe(args)
    truth_cover = read_input_cover(truth_path, args, TRUTH_SIDE)
    is_streaming_to_terminal = (args.output_format or args.matches == "-") and sys.stdout.isatty()
    progress_bar = show_progress_bar(len(found_paths), "file", enabled=not is_streaming_to_terminal)
    comparison = None
    file_formats = [truth_cover.format]
    with _open_matches_writer(args.matches) as matches_writer, progress_bar as update_progress:
        for found_path in found_paths:
            try:
                record, comparison = _score_file(found_path, truth_cover, universe, args)
            except REPORTED_ERROR_TYPES as error:
                message = format_error(error)
                message_has_path = isinstance(error, (FileError, OSError))
                yield ErrorRecord(message if message_has_path else f"{found_path}: {message}")
            else:
                file_formats.append(record["found_format"])
                if len(file_formats) == len(args.paths):
                    check_shared_level(file_formats, args)
                yield record
                if matches_writer:
                    _write_matches(matches_writer, found_path, comparison)
            update_progress(1)
    # The matches file is complete at this point, so an error in the plot does not discard it.
    if args.plot and comparison is not None:
        with convert_plot_errors(args.plot):
            comparison.plot(args.plot, names=(truth_path, found_paths[0]), **get_explicit_options(args, ["kind"]))


@contextmanager
def _open_matches_writer(path: str | None) -> Iterator[CsvWriter | None]:
    """Yield the writer of --matches, or None. A file at `path` is replaced only if the writer receives a result."""
    if path is None or path == "-":
        yield CsvWriter(sys.stdout) if path else None
        return
    matches_file = open_atomic(path, "w", encoding="utf-8", errors="backslashreplace", newline="")
    with suppress(_NoMatchesError), matches_file as stream:
        writer = CsvWriter(stream)
        yield writer
        if not writer.has_header:
            raise _NoMatchesError


def _write_matches(writer: CsvWriter, found_path: str, comparison: Comparison) -> None:
    for side, columns in (("truth", comparison.matches("x")), ("found", comparison.matches("y"))):
        row_count = len(columns["size"])
        column_lists = {name: column.tolist() for name, column in columns.items()}
        writer.write_columns({"file": [found_path] * row_count, "side": [side] * row_count, **column_lists})


def _score_file(found_path: str, truth_cover: Cover, universe: Any, args: Namespace) -> tuple[Record, Comparison]:
    truth_path = args.paths[0]
    found_cover = read_input_cover(found_path, args, FOUND_SIDE)
    compare_options = get_explicit_options(args, ["min_size", "singletons", "disjoint_pairs", "workers"])
    if universe is None:
        universe = get_default_universe([truth_cover, found_cover], args)
    comparison = compare(truth_cover, found_cover, universe=universe, **compare_options)
    if len(args.shift or ()) == 1:
        check_shift(truth_cover, found_cover, comparison, args.shift[0])
    if comparison.shared_nodes == 0 and comparison.only_x and comparison.only_y:
        print_warning(f"{found_path} shares no node with {truth_path}; it is scored with its node IDs unchanged", args)

    scores = _compute_scores(found_path, comparison, args)
    record = {
        "truth": truth_path,
        "found": found_path,
        **scores,
        "nodes": comparison.nodes,
        "shared_nodes": comparison.shared_nodes,
    }
    for side, cover, unshared_node_count in (
        ("truth", truth_cover, comparison.only_x),
        ("found", found_cover, comparison.only_y),
    ):
        record[f"{side}_format"] = cover.format
        record[f"{side}_communities"] = len(cover)
        record[f"{side}_nodes"] = comparison.shared_nodes + unshared_node_count
    record["universe"] = args.universe or "union"
    if args.chance:
        for score_name in args.requested_score_names or args.score_names:
            is_applicable = scores[score_name] is not None
            record |= _compute_chance_fields(score_name, comparison, is_applicable, args)
    return record, comparison


def _compute_scores(found_path: str, comparison: Comparison, args: Namespace) -> Record:
    """Return the scores by name, with None for an inapplicable score. Print the reason if it was requested."""
    scores: Record = dict.fromkeys(args.score_names)
    score_names_by_reason: dict[str, list[str]] = {}
    for score_name in args.score_names:
        is_default_vi = score_name == "vi" and score_name not in args.requested_score_names and not args.overlapping
        if is_default_vi and not comparison.are_partitions:
            continue
        try:
            scores |= comparison.to_dict([score_name], **args.score_options)
        except ValueError as error:
            if not SCORES[score_name].needs_nodes:
                raise
            score_names_by_reason.setdefault(str(error), []).append(score_name)
    for reason, score_names in score_names_by_reason.items():
        print_diagnostic(f"{found_path}: cannot compute {', '.join(score_names)}: {reason}")
    return scores


def _compute_chance_fields(score_name: str, comparison: Comparison, is_applicable: bool, args: Namespace) -> Record:
    if not is_applicable:
        return {score_name + suffix: None for suffix in _CHANCE_KEY_SUFFIXES.values()}
    chance_options = get_explicit_options(args, ["seed"]) | args.score_options
    chance_result = comparison.chance(score_name, draws=args.chance, **chance_options)
    return {score_name + suffix: getattr(chance_result, field) for field, suffix in _CHANCE_KEY_SUFFIXES.items()}


def print_summary(records: list[Record], args: Namespace) -> None:
    """Print the score table and the universe: only the latter for --onmi and --mutual, neither for --csv and --json."""
    if args.output_format in PROGRAM_FORMATS:
        universe_sizes = ", ".join(str(record["nodes"]) for record in records)
        print_warning(f"universe: {describe_universe(args)}, n = {universe_sizes}", args)
    if args.output_format:
        return
    score_keys = [
        score_name
        for score_name in args.score_names
        if score_name in args.requested_score_names or any(record[score_name] is not None for record in records)
    ]
    if args.chance:
        score_keys = [score_name + suffix for score_name in score_keys for suffix in _CHANCE_TABLE_SUFFIXES]
    header = ["file", "format", "communities", "nodes", "shared", "n", *score_keys]
    rows = [header, _format_cover_cells(records[0], "truth")]
    for record in records:
        node_count_cells = [f"{record['shared_nodes']:,}", f"{record['nodes']:,}"]
        score_cells = [format_score(record[key]) for key in score_keys]
        rows.append(_format_cover_cells(record, "found") + node_count_cells + score_cells)
    stream = sys.stderr if args.matches == "-" else sys.stdout
    print_table(rows, text_column_count=2, stream=stream)
    print(f"universe: {describe_universe(args)}", file=stream)


def _format_cover_cells(record: Record, side: str) -> list[str]:
    """Return the path, format, community count and node count of `side` ("truth" or "found") as table cells."""
    community_count, node_count = record[f"{side}_communities"], record[f"{side}_nodes"]
    return [escape_unprintable(record[side]), record[f"{side}_format"], f"{community_count:,}", f"{node_count:,}"]
