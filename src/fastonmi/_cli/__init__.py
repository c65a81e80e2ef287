"""Implements the `fastonmi` command. Each of its two modes generates records, and output.py writes them."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from . import compare_mode, pairwise_mode
from .output import REPORTED_ERROR_TYPES, format_error, is_broken_pipe, print_diagnostic, write_records
from .parser import parse_arguments

# A shell reports 128 plus the signal number for a process that a signal terminates.
SIGINT_EXIT_STATUS = 130
SIGPIPE_EXIT_STATUS = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with the arguments `argv` (default: `sys.argv[1:]`), and return its exit status."""
    args = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # File names and community names may contain characters that the encoding of stdout cannot represent.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        exit_status = _run_command(args)
        sys.stdout.flush()
        return exit_status
    except KeyboardInterrupt:
        return SIGINT_EXIT_STATUS
    except REPORTED_ERROR_TYPES as error:
        if is_broken_pipe(error):
            # Redirect stdout, because the interpreter flushes it at exit and would raise the error again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return SIGPIPE_EXIT_STATUS
        print_diagnostic(format_error(error))
        return 1


def _run_command(args: Namespace) -> int:
    if args.cxxflags or args.nmi_cpp:
        from .. import cpp

        print(cpp.nmi_cpp() if args.nmi_cpp else cpp.cxxflags())
        return 0
    if args.all_pairs:
        return write_records(pairwise_mode.generate_records(args), args, pairwise_mode.print_summary)
    return write_records(compare_mode.generate_records(args), args, compare_mode.print_summary)
