"""Runs the command-line interface in the test process and parses its output."""

import csv
import io
import json
from typing import NamedTuple

from fastonmi._cli import main

# The covers in the input files "x" and "y", which tests/cli/conftest.py writes.
COVER_X = [[0, 1, 2, 3], [3, 4, 5, 6]]
COVER_Y = [[0, 1, 2], [3, 4, 5, 6, 7]]


class CommandResult(NamedTuple):
    exit_status: int
    stdout: str
    stderr: str


class CliRunner:
    """Calls main and captures its output with the capsys fixture."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run_command(self, arguments):
        """Return the CommandResult of arguments, a string that is split at whitespace."""
        try:
            exit_status = main(arguments.split())
        except SystemExit as error:
            exit_status = error.code
        return CommandResult(exit_status, *self._capsys.readouterr())

    def get_json_record(self, arguments):
        """Run arguments with --json, and return the only output record."""
        return json.loads(self.run_command(f"{arguments} --json").stdout)


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def parse_table(text):
    return [line.split() for line in text.splitlines()]
