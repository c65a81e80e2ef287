"""Writes tables, CSV, JSON and diagnostic messages."""

from __future__ import annotations

import csv
import errno
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import IO, Any, NamedTuple, TextIO

from .._utils.text import escape_unprintable

# The command reports these exceptions in one line, without a traceback.
REPORTED_ERROR_TYPES = (OSError, ValueError, TypeError, ImportError, MemoryError)

_FORMULA_PREFIXES = tuple("=+-@\t\r\n")
_ERASE_LINE_SEQUENCE = "\r\x1b[K"

Record = dict[str, Any]


class ProgramFormat(NamedTuple):
    """The scores that another program prints, and the template of its output."""

    score_names: tuple[str, ...]
    template: str


PROGRAM_FORMATS = {
    "onmi": ProgramFormat(
        ("nmi_max", "nmi_lfk", "nmi_arithmetic"),
        "NMI<Max>:\t{nmi_max:g}\nOther measures:\n  lfkNMI:\t{nmi_lfk:g}\n  NMI<Sum>:\t{nmi_arithmetic:g}",
    ),
    "mutual": ProgramFormat(("nmi_lfk",), "mutual3:\t{nmi_lfk:g}"),
}


class ErrorRecord(NamedTuple):
    """The error message for a file that could not be scored. It replaces the Record of that file."""

    message: str


def format_error(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


@contextmanager
def convert_plot_errors(image_path: str) -> Iterator[None]:
    """Convert the RuntimeError of a matplotlib backend, such as pgf without TeX, to a one-line ValueError."""
    try:
        yield
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]  # The remaining lines are the TeX log.
        raise ValueError(f"{image_path}: cannot save the plot: {reason}") from error


def is_broken_pipe(error: BaseException) -> bool:
    # Windows reports a write to a closed pipe as EINVAL without a file name.
    is_windows_einval = sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError) or (is_windows_einval and getattr(error, "filename", None) is None)


def print_diagnostic(message: str) -> None:
    """Print `message` to stderr. On a terminal, erase the current line first, because it may contain a progress bar."""
    prefix = _ERASE_LINE_SEQUENCE if sys.stderr.isatty() else ""
    print(f"{prefix}fastonmi: {escape_unprintable(message)}", file=sys.stderr)


def print_warning(message: str, args: Namespace) -> None:
    """Print a diagnostic that is not an error, unless it would corrupt the output of --onmi or --mutual.

    Callers of those programs, such as scib, merge stderr into stdout and parse the result by position.
    """
    if args.output_format not in PROGRAM_FORMATS or not _is_stderr_merged():
        print_diagnostic(message)


def _is_stderr_merged() -> bool:
    """Return whether stderr and stdout are the same pipe or file."""
    try:
        return not sys.stderr.isatty() and os.path.sameopenfile(sys.stderr.fileno(), sys.stdout.fileno())
    except OSError:  # An in-memory stream has no file descriptor.
        return False


class CsvWriter:
    """Writes CSV rows under a single header, and escapes fields that a spreadsheet would evaluate as formulas."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self.has_header = False
        # csv.writer quotes a carriage return only if its line terminator contains one. It therefore keeps the default
        # terminator, CRLF, which `write` replaces with LF on stdout.
        self._row_writer = csv.writer(self)

    def write(self, line: str) -> None:
        """Write one formatted row to the stream. `csv.writer` calls this method."""
        if self._stream is sys.stdout:
            allowed_characters = "" if self._stream.isatty() else "\t\r\n"
            line = escape_unprintable(line.removesuffix("\r\n"), allowed_characters=allowed_characters) + "\n"
        self._stream.write(line)

    def write_columns(self, columns: dict[str, list[Any]]) -> None:
        """Write the rows of `columns` and flush the stream. Only the first call writes the header."""
        if not self.has_header:
            self._row_writer.writerow(columns)
        self._row_writer.writerows(zip(*map(_escape_formulas, columns.values()), strict=True))
        self._stream.flush()
        self.has_header = True


def _escape_formulas(column: list[Any]) -> list[Any]:
    formulas = {
        value for value in set(column) if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_PREFIXES)
    }
    return [f"'{value}" if value in formulas else value for value in column] if formulas else column


def write_records(
    records: Iterable[Record | ErrorRecord], args: Namespace, print_summary: Callable[[list[Record], Namespace], None]
) -> int:
    """Write `records` in `args.output_format`, and return the exit status.

    Machine-readable formats are streamed. `print_summary` runs after the last record, or after an exception such as
    KeyboardInterrupt.
    """
    write_record = _create_record_writer(args.output_format)
    written_records = []
    exit_status = 0
    try:
        for record in records:
            if isinstance(record, ErrorRecord):
                print_diagnostic(record.message)
                exit_status = 1
            else:
                write_record(record)
                written_records.append(record)
    finally:
        if written_records:
            print_summary(written_records, args)
    return exit_status


def _create_record_writer(output_format: str | None) -> Callable[[Record], None]:
    if output_format == "json":
        import json

        return lambda record: print(json.dumps(record), flush=True)
    if output_format == "csv":
        csv_writer = CsvWriter(sys.stdout)
        return lambda record: csv_writer.write_columns({name: [value] for name, value in record.items()})
    if output_format in PROGRAM_FORMATS:
        template = PROGRAM_FORMATS[output_format].template
        return lambda record: print(template.format_map(record), flush=True)
    return lambda record: None


def format_score(value: float | None) -> str:
    return "-" if value is None else f"{value:.6f}"


def print_table(rows: list[list[str]], text_column_count: int, stream: TextIO) -> None:
    """Print `rows` with the first `text_column_count` columns left-aligned and the remaining columns right-aligned."""
    column_widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        padded_cells = [
            cell.ljust(column_widths[j]) if j < text_column_count else cell.rjust(column_widths[j])
            for j, cell in enumerate(row)
        ]
        print("  ".join(padded_cells).rstrip(), file=stream)
