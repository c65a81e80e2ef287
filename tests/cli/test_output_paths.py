"""Tests that --matches and --plot never destroy an existing file."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fastonmi._comparison import Comparison
from tests.utils.cli import parse_csv

# This is the header that version 0.4.0 writes.
RELEASED_MATCHES_HEADER = (
    "file,side,community,size,match,match_size,overlap,jaccard,unexplained,explained_by,status,"
    "position,match_position\n"
)
EXPECTED_OVERLAPS = ["3", "4", "3", "4"]

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="requires /dev/stdout and symlinks")


@pytest.fixture
def matches_path():
    path = Path("matches.csv")
    path.write_text(RELEASED_MATCHES_HEADER)
    return path


def read_directory():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def parse_overlaps(text):
    return [row["overlap"] for row in parse_csv(text)]


@pytest.mark.parametrize("inputs", ["x missing", "missing y", "x malformed missing"])
@pytest.mark.parametrize("output_path", ["matches.csv", "new.csv"])
def test_matches_flag_leaves_directory_unchanged_without_result(cli, matches_path, inputs, output_path):
    expected = read_directory()
    assert cli.run_command(f"{inputs} --matches {output_path}").exit_status == 1
    assert read_directory() == expected


def test_matches_flag_leaves_directory_unchanged_after_interrupt(cli, matches_path, monkeypatch):
    def raise_interrupt(*args):
        raise KeyboardInterrupt

    expected = read_directory()
    monkeypatch.setattr(Comparison, "matches", raise_interrupt)
    assert cli.run_command("x y --matches matches.csv").exit_status == 130
    assert read_directory() == expected


@pytest.mark.parametrize("content", ["", RELEASED_MATCHES_HEADER])
def test_matches_flag_replaces_empty_file_and_matches_file(cli, matches_path, content):
    matches_path.write_text(content)
    assert cli.run_command("x x --matches matches.csv").exit_status == 0
    assert cli.run_command("x y --matches matches.csv").exit_status == 0
    assert parse_overlaps(matches_path.read_text()) == EXPECTED_OVERLAPS


@pytest.mark.parametrize("arguments", ["x missing y", "x y --plot a.unsupported"])
def test_matches_flag_writes_results_despite_other_error(cli, matches_path, arguments):
    assert cli.run_command(f"{arguments} --matches matches.csv").exit_status == 1
    assert parse_overlaps(matches_path.read_text()) == EXPECTED_OVERLAPS


def test_matches_file_ends_with_f1_column(cli, matches_path):
    cli.run_command("x y --matches matches.csv")
    assert matches_path.read_text().startswith(RELEASED_MATCHES_HEADER.rstrip() + ",f1\n")
    actual = [float(row["f1"]) for row in parse_csv(matches_path.read_text())]
    assert actual == pytest.approx([6 / 7, 8 / 9, 6 / 7, 8 / 9])


def test_matches_flag_rejects_file_with_unrelated_content(cli):
    expected = read_directory()
    result = cli.run_command("x --matches disjoint y")  # The shell expands `--matches runs/*` to this form.
    assert result.exit_status == 2
    assert "Specify another output path after --matches, or delete that file" in result.stderr
    assert read_directory() == expected


def test_unrelated_content_hints_write_matches(cli):
    assert cli.run_command("x --matches new.csv y").exit_status == 0
    Path("disjoint").unlink()
    assert cli.run_command("x --matches disjoint y").exit_status == 0
    assert parse_overlaps(Path("new.csv").read_text()) == EXPECTED_OVERLAPS
    assert parse_overlaps(Path("disjoint").read_text()) == EXPECTED_OVERLAPS


@requires_posix
@pytest.mark.parametrize("create_link", [os.link, os.symlink])
@pytest.mark.parametrize("flag", ["--matches", "--plot"])
@pytest.mark.parametrize("inputs", ["x y", "x x --universe y"])
def test_output_flags_reject_link_to_input(cli, create_link, flag, inputs):
    create_link("y", "link.png")
    result = cli.run_command(f"{inputs} {flag} link.png")
    assert result.exit_status == 2
    assert f"{flag} must not overwrite an input file" in result.stderr


@pytest.mark.parametrize("flag", ["--matches", "--plot"])
def test_output_flags_reject_file_on_stdin(cli, monkeypatch, flag):
    with Path("y").rename("y.svg").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        result = cli.run_command(f"x - {flag} y.svg")
    assert result.exit_status == 2
    assert f"{flag} must not overwrite an input file" in result.stderr


def test_output_flags_reject_shared_path(cli):
    result = cli.run_command("x y --matches output.svg --plot ./output.svg")
    assert result.exit_status == 2
    assert "must be different files" in result.stderr


@requires_posix
def test_matches_flag_writes_to_stdout_pipe():
    command = [sys.executable, "-m", "fastonmi", "x", "y", "--matches", "/dev/stdout"]
    output_lines = subprocess.check_output(command, text=True).splitlines()
    assert parse_overlaps("\n".join(output_lines[:5])) == EXPECTED_OVERLAPS
    assert output_lines[-1].startswith("universe:")


@requires_posix
def test_matches_flag_appends_to_redirected_stdout():
    Path("log").write_text("earlier output\n")
    with Path("log").open("a") as stdout:
        subprocess.check_call([sys.executable, "-m", "fastonmi", "x", "y", "--matches", "/dev/stdout"], stdout=stdout)
    output_lines = Path("log").read_text().splitlines()
    assert output_lines[0] == "earlier output"
    assert parse_overlaps("\n".join(output_lines[1:6])) == EXPECTED_OVERLAPS
    assert output_lines[-1].startswith("universe:")


@pytest.mark.parametrize("mode_flag", ["", "--all-pairs"])
def test_plot_flag_reports_missing_tex_in_one_line(cli, monkeypatch, mode_flag):
    pytest.importorskip("matplotlib")
    monkeypatch.setenv("PATH", "")
    result = cli.run_command(f"{mode_flag} x y --plot a.pgf")
    assert result.exit_status == 1
    assert result.stderr.startswith("fastonmi: ")
    assert result.stderr.count("\n") == 1


def test_plot_flag_leaves_directory_unchanged_after_write_error(cli, monkeypatch):
    def write_and_raise_error(figure, output, **options):
        if hasattr(output, "write"):
            output.write(b"partial")
        else:
            Path(output).write_bytes(b"partial")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pytest.importorskip("matplotlib.figure").Figure, "savefig", write_and_raise_error)
    Path("a.png").write_text("earlier plot")
    expected = read_directory()
    assert cli.run_command("x y --plot a.png").exit_status == 1
    assert read_directory() == expected
