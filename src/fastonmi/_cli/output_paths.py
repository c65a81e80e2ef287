"""Validates the paths of --matches and --plot, so that neither replaces an input or an unrelated file."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from contextlib import suppress

from .._utils.atomic_write import is_file_replaceable

# Every version of the matches file starts with these columns. Later versions only append columns.
_MATCHES_HEADER_PREFIX = b"file,side,community,size,match,"


def find_output_path_error(args: Namespace) -> str | None:
    """Return the error message if --matches or --plot would overwrite a file that must be preserved, or None."""
    matches_path = None if args.matches == "-" else args.matches
    input_paths = [*args.paths, args.universe] if args.universe else args.paths
    for flag, output_path in (("--matches", matches_path), ("--plot", args.plot)):
        if output_path and any(_is_input_file(output_path, input_path) for input_path in input_paths):
            return f"{flag} must not overwrite an input file; got {output_path}"
    if matches_path and args.plot and _is_same_file(matches_path, args.plot):
        return f"--matches and --plot must be different files; got {matches_path} and {args.plot}"
    if matches_path and _has_unrelated_content(matches_path):
        return (
            f"--matches replaces only a matches file or an empty file; got {matches_path}, which has other content."
            " Specify another output path after --matches, or delete that file"
        )
    return None


def _is_input_file(output_path: str, input_path: str) -> bool:
    if input_path != "-":
        return _is_same_file(output_path, input_path)
    with suppress(OSError):  # output_path may not exist, and sys.stdin may have no file descriptor.
        return is_file_replaceable(output_path) and os.path.samestat(os.stat(output_path), os.fstat(sys.stdin.fileno()))
    return False


def _is_same_file(first_path: str, second_path: str) -> bool:
    """Return whether both paths are links to one file or, if it does not exist, resolve to one path."""
    try:
        return os.path.samefile(first_path, second_path)
    except OSError:
        return os.path.realpath(first_path) == os.path.realpath(second_path)


def _has_unrelated_content(path: str) -> bool:
    """Return whether `path` is a nonempty regular file that does not start with the header of a matches file."""
    if not (os.path.isfile(path) and is_file_replaceable(path)):  # Reading a pipe or a terminal would block.
        return False
    with suppress(OSError), open(path, "rb") as stream:
        return stream.read(len(_MATCHES_HEADER_PREFIX)) not in (b"", _MATCHES_HEADER_PREFIX)
    return True
