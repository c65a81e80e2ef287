"""Declares and validates the command-line flags. An omitted flag is None, so the default of the Python API applies."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from .. import __version__
from .._comparison import PLOT_KINDS
from .._read import FORMATS
from .._scores.complexes import MATCH_THRESHOLD, MMR_THRESHOLD
from .._scores.registry import SCORE_OPTION_NAMES, SCORES
from .._utils.param_validation import (
    BASE_CONSTRAINT,
    COUNT_CONSTRAINT,
    DRAW_COUNT_CONSTRAINT,
    INTEGER_CONSTRAINT,
    THREAD_COUNT_CONSTRAINT,
    THRESHOLD_CONSTRAINT,
)
from .._utils.text import escape_unprintable
from .argument_types import (
    ValueParser,
    create_number_parser,
    create_per_side_parser,
    parse_columns,
    parse_delimiter,
    parse_encoding,
    parse_format,
    parse_item_delimiters,
    parse_level,
    parse_logarithm_base,
    parse_score_names,
    parse_universe,
)
from .output import PROGRAM_FORMATS
from .output_paths import find_output_path_error

DEFAULT_SCORE_NAMES = ("nmi_max", "nmi_lfk", "vi")
# These options determine how the text of a file is split into communities.
LAYOUT_OPTION_NAMES = ("format", "columns", "delimiter", "item_delimiter", "skip_lines", "skip_fields", "level")
PER_SIDE_OPTION_NAMES = (*LAYOUT_OPTION_NAMES, "encoding")
FLAGS_WITH_NEGATIVE_VALUES = ("--shift", "--ignore", "--columns", "--level")
# These scores accept the option threshold, but their values do not depend on it.
THRESHOLD_INDEPENDENT_SCORE_NAMES = ("complex_sensitivity", "complex_ppv", "complex_accuracy")
HELP_EPILOG = """examples:
  fastonmi truth.txt found.txt
  fastonmi truth.txt runs/*.txt --scores nmi_max,omega,f1 --csv > scores.csv
  fastonmi community.dat tp --format memberships,lines --universe first
  fastonmi truth.txt network.tree --level 2 --drop-duplicates
  fastonmi obs.csv obs.csv --columns cell,type --columns cell,leiden --plot table.png --plot-kind table
  fastonmi truth.txt found.txt --matches matches.csv --plot found.png
  fastonmi truth.txt found.txt --scores f1,complex_mmr --min-size 3 --chance 200
  fastonmi --all-pairs runs/*.txt --plot heatmap.png
  fastonmi --nmi-cpp > NMI.cpp

The exit status is 0 if every FOUND file was scored, 1 after an error, and 2 for invalid arguments."""


class OneLineErrorParser(argparse.ArgumentParser):
    """Reports a usage error in one line, without the usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fastonmi: {escape_unprintable(message)} (see fastonmi --help)\n")


def _build_parser() -> argparse.ArgumentParser:
    parser = OneLineErrorParser(
        prog="fastonmi",
        usage="fastonmi TRUTH FOUND [FOUND ...] [options]\n       fastonmi --all-pairs FILE FILE [FILE ...] [options]",
        description="Score detected communities (FOUND) against the ground truth (TRUTH) with exact overlapping NMI.",
        epilog=HELP_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "paths", nargs="*", metavar="TRUTH FOUND", help="files of communities, optionally gzipped; - is standard input"
    )
    parser.add_argument("--version", action="version", version=f"fastonmi {__version__}")
    parser.add_argument("--all-pairs", action="store_true", help="score every pair of files")
    parser.add_argument("--nmi-cpp", action="store_true", help="print a C++ source file that replaces NMI.cpp")
    parser.add_argument("--cxxflags", action="store_true", help="print the C++ compiler flags for fastonmi.hpp")
    _add_input_flags(parser)
    _add_scoring_flags(parser)
    _add_output_flags(parser)
    return parser


def _add_input_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input (A,B means A for TRUTH and B for each FOUND)")
    parse_count = create_number_parser(int, COUNT_CONSTRAINT)
    parse_integer = create_number_parser(int, INTEGER_CONSTRAINT)

    def add_per_side_flag(flag: str, parse_value: ValueParser, metavar: str, help_text: str, **kwargs: Any) -> None:
        parse_side_values = create_per_side_parser(parse_value)
        group.add_argument(flag, type=parse_side_values, metavar=f"{metavar}[,{metavar}]", help=help_text, **kwargs)

    add_per_side_flag("--format", parse_format, "F", f"the file format: {', '.join(FORMATS)}, or auto")
    group.add_argument(
        "--columns",
        action="append",
        type=parse_columns,
        metavar="NODE,COMMUNITY",
        help="the columns to read, each as a name, a zero-based index, a slice such as 2:, or # for the row index;"
        " specify the flag twice for TRUTH and FOUND, with '' for a file that does not need it",
    )
    add_per_side_flag(
        "--delimiter", parse_delimiter, "D", "the field delimiter: space, tab, comma, semicolon, pipe, or one character"
    )
    group.add_argument(
        "--item-delimiter",
        type=parse_item_delimiters,
        metavar="D[,D]",
        help="the delimiter between the IDs in one field, or none",
    )
    add_per_side_flag("--skip-lines", parse_count, "N", "skip the first N lines")
    add_per_side_flag("--skip-fields", parse_count, "N", "skip the first N fields of each line")
    add_per_side_flag(
        "--ignore", str, "L", "a label that denotes no community, or a padding ID; can be repeated", action="append"
    )
    add_per_side_flag("--shift", parse_integer, "N", "add N to integer node IDs; a single value applies only to FOUND")
    add_per_side_flag(
        "--level",
        parse_level,
        "L",
        "the level of an Infomap hierarchy: a depth from 1, -1 for the finest level, or all; a single value"
        " applies to the files that are trees",
    )
    add_per_side_flag("--encoding", parse_encoding, "E", "the text encoding, if it is not UTF-8")


def _add_scoring_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scoring")
    parse_count = create_number_parser(int, COUNT_CONSTRAINT)
    group.add_argument(
        "--scores",
        type=parse_score_names,
        metavar="S[,S...]",
        help=f"the scores to compute: all, or any of {', '.join(SCORES)}; default: {','.join(DEFAULT_SCORE_NAMES)}",
    )
    group.add_argument(
        "--universe",
        type=parse_universe,
        metavar="U",
        help="the node set to score on: union, first, intersection, a node count or a file of node IDs",
    )
    group.add_argument(
        "--drop-duplicates", action="store_true", help="keep only the first of each set of equal communities in a file"
    )
    group.add_argument("--min-size", type=parse_count, metavar="N", help="drop communities with fewer than N nodes")
    group.add_argument(
        "--singletons", action="store_const", const=True, help="add a singleton community for each uncovered node"
    )
    group.add_argument(
        "--no-disjoint-pairs",
        dest="disjoint_pairs",
        action="store_const",
        const=False,
        help="skip pairs of communities that share no node, as onmi and NetworKit do",
    )
    group.add_argument(
        "--base",
        type=create_number_parser(parse_logarithm_base, BASE_CONSTRAINT),
        help="the logarithm base of VI; default: 2, for bits; use e for nats",
    )
    group.add_argument("--normalized", action="store_const", const=True, help="divide VI by log n")
    group.add_argument(
        "--overlapping",
        action="store_const",
        const=True,
        help="compute the best-match form of VI, which accepts overlapping covers",
    )
    group.add_argument(
        "--threshold",
        type=create_number_parser(float, THRESHOLD_CONSTRAINT),
        help="the similarity above which the complex_* scores count a match;"
        f" default: {MMR_THRESHOLD} for complex_mmr, otherwise {MATCH_THRESHOLD}",
    )
    group.add_argument(
        "--chance",
        type=create_number_parser(int, DRAW_COUNT_CONSTRAINT),
        metavar="DRAWS",
        help="run a permutation test of each score with DRAWS random node permutations",
    )
    group.add_argument("--seed", type=parse_count, help="the random seed of --chance")
    group.add_argument(
        "--workers",
        type=create_number_parser(int, THREAD_COUNT_CONSTRAINT),
        metavar="N",
        help="the maximum number of threads",
    )


def _add_output_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    format_group = group.add_mutually_exclusive_group()
    for output_format, help_text in (
        ("json", "print one JSON object per line"),
        ("csv", "print one CSV row per FOUND file, or per pair of files"),
        ("onmi", "use the input format, the scores and the output format of McDaid's onmi"),
        ("mutual", "use the input format, the score and the output format of Lancichinetti's mutual"),
    ):
        format_group.add_argument(
            f"--{output_format}", dest="output_format", action="store_const", const=output_format, help=help_text
        )
    group.add_argument(
        "--matches", metavar="CSV", help="write the best match of each community to this file; - is standard output"
    )
    group.add_argument(
        "--plot", metavar="IMAGE", help="save a plot for a single FOUND file, or the heatmap of --all-pairs"
    )
    group.add_argument(
        "--plot-kind",
        dest="kind",
        choices=PLOT_KINDS,
        help="plot the match statuses (the default) or the contingency table",
    )


def get_explicit_options(args: argparse.Namespace, option_names: Iterable[str]) -> dict[str, Any]:
    """Return the options in `option_names` that the user specified, as keyword arguments."""
    return {name: getattr(args, name) for name in option_names if getattr(args, name) is not None}


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Parse and validate `argv`. Exit with status 2 if it is invalid.

    Besides the flags, the result has `requested_score_names` (the unique values of --scores), `score_names` (all
    scores to compute) and `score_options` (their keyword arguments). --cxxflags and --nmi-cpp do not set these three.
    """
    parser = _build_parser()
    args = parser.parse_intermixed_args(_join_flag_values(sys.argv[1:] if argv is None else argv))
    if args.cxxflags or args.nmi_cpp:
        return args
    if error_message := _find_path_error(args) or _find_flag_conflict(args):
        parser.error(error_message)
    args.requested_score_names = list(dict.fromkeys(args.scores or []))
    if args.output_format in PROGRAM_FORMATS:
        args.score_names = list(PROGRAM_FORMATS[args.output_format].score_names)
        args.disjoint_pairs = False
    elif not args.scores or (args.output_format == "json" and not args.all_pairs):
        # Programs that read the JSON output may depend on the keys of the default scores.
        args.score_names = list(dict.fromkeys([*DEFAULT_SCORE_NAMES, *args.requested_score_names]))
    else:
        args.score_names = args.requested_score_names
    args.score_options = get_explicit_options(args, SCORE_OPTION_NAMES)
    if error_message := _find_unused_score_option(args):
        parser.error(error_message)
    return args


def _join_flag_values(argv: Sequence[str]) -> list[str]:
    """Rewrite FLAG VALUE as FLAG=VALUE for FLAGS_WITH_NEGATIVE_VALUES, because argparse parses -1,0 as a flag."""
    arguments = list(argv)
    for i in reversed(range(len(arguments) - 1)):
        if arguments[i] in FLAGS_WITH_NEGATIVE_VALUES:
            arguments[i : i + 2] = [f"{arguments[i]}={arguments[i + 1]}"]
    return arguments


def _find_path_error(args: argparse.Namespace) -> str | None:
    """Return the error message for an invalid set of input and output paths, or None."""
    path_count, unique_path_count = len(args.paths), len(set(args.paths))
    if args.all_pairs and unique_path_count < 2:
        return f"--all-pairs requires at least 2 distinct files; got {unique_path_count} distinct files"
    if path_count < 2:
        return f"at least 2 files are required, TRUTH and FOUND; got {path_count} files"
    if (stdin_count := args.paths.count("-")) > 1:
        return f"at most one file can be - (standard input); got {stdin_count} such files"
    if args.plot and path_count > 2 and not args.all_pairs:
        return f"--plot requires a single FOUND file; got {path_count - 1} FOUND files"
    return find_output_path_error(args)


def _find_flag_conflict(args: argparse.Namespace) -> str | None:
    """Return the error message for an invalid combination of flags, or None."""
    if args.kind and not args.plot:
        return f"--plot-kind {args.kind} requires --plot"
    if len(args.columns or ()) > 2:
        return f"--columns must occur once, or twice for TRUTH and FOUND; got {len(args.columns)} occurrences"
    if args.output_format in PROGRAM_FORMATS and (args.scores or args.chance):
        return f"--{args.output_format} cannot be combined with --scores or --chance"
    if args.output_format and args.matches == "-":
        return f"--matches - cannot be combined with --{args.output_format}, because both write to standard output"
    if args.normalized and args.overlapping:
        return "--normalized cannot be combined with --overlapping, because the overlapping VI has no normalized form"
    if args.all_pairs and _has_truth_dependent_flag(args):
        return (
            "--all-pairs has no TRUTH file, so it cannot be combined with --matches, --chance, --plot-kind, --onmi,"
            " --mutual, --shift or separate values for TRUTH and FOUND"
        )
    return None


def _find_unused_score_option(args: argparse.Namespace) -> str | None:
    """Return the error message for a score option that affects none of `args.score_names`, or None."""
    for option_name in args.score_options:
        affected_score_names = [
            score.name
            for score in SCORES.values()
            if option_name in score.option_names and score.name not in THRESHOLD_INDEPENDENT_SCORE_NAMES
        ]
        if set(affected_score_names).isdisjoint(args.score_names):
            hint = f"Omit --{option_name}"
            if args.output_format not in PROGRAM_FORMATS:
                hint += f", or specify --scores {','.join([*args.requested_score_names, affected_score_names[0]])}"
            return (
                f"--{option_name} applies only to {', '.join(affected_score_names)}; got the scores"
                f" {', '.join(args.score_names)}. {hint}"
            )
    return None


def _has_truth_dependent_flag(args: argparse.Namespace) -> bool:
    if args.matches or args.chance or args.kind or args.output_format in PROGRAM_FORMATS or any(args.shift or ()):
        return True
    per_side_values = [*get_explicit_options(args, PER_SIDE_OPTION_NAMES).values(), *(args.ignore or ())]
    return any(len(values) > 1 for values in per_side_values)
