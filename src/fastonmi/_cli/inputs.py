"""Reads the input files of the command."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import numpy as np

from .._adapters.duplicates import count_duplicate_communities
from .._alignment.universe import NAMED_UNIVERSES
from .._comparison import Comparison
from .._cover import Cover, convert_to_incidence
from .._io.parsing.source import FileError, load_source
from .._read import read_cover
from .._utils.param_validation import normalize_workers
from .._utils.text import escape_unprintable
from .onmi_reader import read_onmi_cover
from .output import print_warning
from .parser import LAYOUT_OPTION_NAMES, PER_SIDE_OPTION_NAMES, get_explicit_options

# These are indices into the values of a per-side option. If the option has one value, both indices select it.
TRUTH_SIDE = 0
FOUND_SIDE = -1

_PER_SIDE_FLAG_EXAMPLES = {
    TRUTH_SIDE: "--format memberships,auto or --skip-fields 1,0 or --columns 1,0 --columns ''",
    FOUND_SIDE: "--format auto,memberships or --skip-fields 0,1 or --columns '' --columns 1,0",
}
_UNIVERSE_DESCRIPTIONS = {
    "union": "the nodes of either file",
    "first": "the nodes that have a community in the first file",
    "intersection": "the nodes that have a community in both files",
}


def _get_side_options(side: int, args: Namespace, option_names: tuple[str, ...]) -> dict[str, Any]:
    """Return the options in `option_names` that have a value for `side`, as keyword arguments of `read_cover`."""
    explicit_options = get_explicit_options(args, option_names)
    return {name: values[side] for name, values in explicit_options.items() if values[side] is not None}


def _has_program_layout(args: Namespace, program_name: str) -> bool:
    """Return whether files are read as the program `program_name` reads them. Any layout flag overrides this."""
    return args.output_format == program_name and not get_explicit_options(args, [*LAYOUT_OPTION_NAMES, "ignore"])


def _has_shared_level(args: Namespace) -> bool:
    """Return whether --level has a single value, which applies only to the files that are Infomap trees."""
    return len(args.level or ()) == 1 and args.level[0] is not None


def check_shared_level(file_formats: list[str | None], args: Namespace) -> None:
    """Raise ValueError if --level has a single value and `file_formats`, the formats of all files, has no tree."""
    if _has_shared_level(args) and "tree" not in file_formats:
        raise ValueError(
            f"--level {args.level[0]} requires an Infomap tree; got only files in the format"
            f" {', '.join(sorted(set(map(str, file_formats))))}. Omit --level"
        )


def read_input_cover(path: str, args: Namespace, side: int) -> Cover:
    """Read the cover at `path` with the options of `side`, which is TRUTH_SIDE or FOUND_SIDE."""
    cover = _read_side_file(path, args, side)
    if not len(cover):
        print_warning(f"{path} has no communities", args)
    # Cover.describe also returns this count, but its other statistics take longer than the count itself.
    thread_count = normalize_workers(args.workers)
    duplicate_count = count_duplicate_communities(convert_to_incidence(cover, thread_count), thread_count)
    if not duplicate_count:
        return cover
    count_description = f"{duplicate_count:,} duplicate {'community' if duplicate_count == 1 else 'communities'}"
    if args.drop_duplicates:
        print_warning(f"{path}: dropped {count_description} out of {len(cover):,}", args)
        return cover.drop_duplicates()
    print_warning(
        f"{path} has {count_description} out of {len(cover):,}. Duplicates affect the scores; to remove them, specify"
        " --drop-duplicates",
        args,
    )
    return cover


def _read_side_file(path: str, args: Namespace, side: int) -> Cover:
    read_options = _get_side_options(side, args, PER_SIDE_OPTION_NAMES)
    if side == FOUND_SIDE or len(args.shift or ()) == 2:  # A single --shift value applies only to FOUND.
        read_options |= _get_side_options(side, args, ("shift",))
    source = load_source(path, read_options.get("encoding", "utf-8"))  # A pipe can be read only once.
    if _has_program_layout(args, "onmi"):
        if source.text.startswith(b"#"):
            print_warning(
                f"{path}: --onmi reads the first line, which starts with #, as a community. To skip comments, specify"
                " --format lines",
                args,
            )
        return read_onmi_cover(source, workers=args.workers, **read_options)
    if _has_program_layout(args, "mutual"):
        read_options["format"] = "lines"
    if ignored_labels := [labels[side] for labels in args.ignore or () if labels[side] is not None]:
        read_options["ignore"] = ignored_labels
    has_shared_skip_fields = len(args.skip_fields or ()) == 1
    try:
        if _has_shared_level(args):
            from .._io.reader import is_tree  # This import is lazy, because --onmi does not require the sniffer.

            if not is_tree(source, read_options):
                del read_options["level"]
        return read_cover(source, check_skipped=has_shared_skip_fields, workers=args.workers, **read_options)
    except FileError as error:
        if error.readings and not args.all_pairs:
            hint = f"To apply a flag to this side only, use a form such as {_PER_SIDE_FLAG_EXAMPLES[side]}"
            raise FileError(f"{error}. {hint}") from None
        raise


def read_universe(args: Namespace) -> Any:
    """Convert --universe to the `universe` argument of `compare`: None, a name, a node count or a Cover."""
    if args.universe is None or args.universe in NAMED_UNIVERSES:
        return args.universe
    if args.universe.isdecimal():
        return int(args.universe)
    read_options = _get_side_options(TRUTH_SIDE, args, ("delimiter", "encoding"))
    if _has_program_layout(args, "onmi"):
        return read_onmi_cover(args.universe, workers=args.workers, **read_options)
    return read_cover(args.universe, format="nodes", workers=args.workers, **read_options)


def get_default_universe(covers: list[Cover], args: Namespace) -> str | None:
    """Return the `universe` argument of `compare` if --universe is omitted. "union" skips the ID checks.

    For onmi, spellings such as 2 and 2.0 are different nodes, which the checks would reject. Covers with only integer
    IDs have no such spellings, so they are still checked.
    """
    if not _has_program_layout(args, "onmi"):
        return None
    id_tables = [convert_to_incidence(cover, 1).ids for cover in covers]
    return None if all(ids is None or isinstance(ids, np.ndarray) for ids in id_tables) else "union"


def describe_universe(args: Namespace) -> str:
    universe = args.universe or "union"
    default_description = "the node count" if universe.isdecimal() else "the nodes in that file"
    return escape_unprintable(f"{universe} ({_UNIVERSE_DESCRIPTIONS.get(universe, default_description)})")


def check_shift(truth_cover: Cover, found_cover: Cover, comparison: Comparison, shift: int) -> None:
    """Raise ValueError if `shift` reduced the number of nodes that `found_cover` shares with `truth_cover`.

    A single --shift value applies to every FOUND file, including a file whose node IDs already match TRUTH.
    """
    if not shift or not comparison.only_y:
        return
    truth_node_ids = set(truth_cover.nodes)
    unshifted_node_ids = (node_id - shift if isinstance(node_id, int) else node_id for node_id in found_cover.nodes)
    unshifted_shared_count = sum(node_id in truth_node_ids for node_id in unshifted_node_ids)
    if unshifted_shared_count > comparison.shared_nodes:
        raise ValueError(
            f"--shift {shift} reduces the number of nodes shared with TRUTH from {unshifted_shared_count:,} to"
            f" {comparison.shared_nodes:,}. A single value applies only to FOUND: omit --shift, shift TRUTH with"
            f" --shift={shift},0, or skip this check with --shift=0,{shift}"
        )
