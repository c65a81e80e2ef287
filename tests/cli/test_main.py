"""Tests the exit statuses and the informational flags of the command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fastonmi as fo

USAGE_ERROR_ARGUMENTS = [
    "x",
    "x y --format csv",
    "x y --scores nmi",
    "x y --workers 0",
    "x y --json --csv",
    "x y --base 1",
    "x y --universe all",
    "x y y --plot a.png",
    "x y --matches y",
    "x y --shift a",
    "- -",
    "x y --columns a",
    "x y --plot-kind table",
    "x y --onmi --chance 2",
    "--all-pairs x y --onmi",
    "--all-pairs x y --shift 1",
    "x y --min-size -1",
    "x y --chance 1",
    "x y --threshold 1",
    "x y --matches - --csv",
    "--all-pairs x x",
    "--all-pairs x y --mutual",
    "--all-pairs x y --level 1,2",
    "x y --mutual --onmi",
    "x y --mutual --scores f1",
    "x y --mutual --threshold 0.5",
    "x y --level 0",
    "x y --level -2",
    "x y --level top",
    "--all-pairs x y --chance 9",
]
RUNTIME_ERROR_ARGUMENTS = [
    "x y --universe 2",
    "malformed y",
    ". y",
    "x y --matches missing/matches.csv",
    "x y --plot a.unsupported",
    "--all-pairs x malformed",
    "keyed y --skip-fields 1",
    "x keyed --skip-fields 1",
    "keyed keyed --skip-fields 2",
    "x y --shift 2",
]


@pytest.mark.parametrize("arguments", USAGE_ERROR_ARGUMENTS + RUNTIME_ERROR_ARGUMENTS)
def test_main_reports_error_in_one_line(cli, arguments):
    result = cli.run_command(arguments)
    assert result.exit_status == (2 if arguments in USAGE_ERROR_ARGUMENTS else 1)
    assert result.stderr.startswith("fastonmi: ")
    assert result.stderr.count("\n") == 1
    assert Path("y").read_text().startswith("0 1 2")  # "--matches y" must not overwrite an input file.


@pytest.mark.parametrize("output_flags", [[], ["--json"]])
def test_main_exits_silently_on_broken_pipe(output_flags):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    command = [sys.executable, "-m", "fastonmi", "x", "y", *output_flags]
    result = subprocess.run(command, stdout=write_descriptor, stderr=subprocess.PIPE)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (141, b"")


def test_version_flag_prints_package_version(cli):
    result = cli.run_command("--version")
    assert (result.exit_status, result.stdout) == (0, f"fastonmi {fo.__version__}\n")


def test_help_flag_lists_options(cli):
    assert "--skip-fields" in cli.run_command("--help").stdout


def test_cpp_flags_print_compiler_flags_and_source(cli):
    assert "-I" in cli.run_command("--cxxflags").stdout
    assert "double NMI_max(" in cli.run_command("--nmi-cpp").stdout
