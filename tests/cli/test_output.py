"""Tests the table, CSV, JSON and plot output of the command."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.utils.cli import COVER_X, COVER_Y, parse_csv, parse_table
from tests.utils.reference import Reference
from tests.utils.scores import SCORE_CASES

PNG_SIGNATURE = b"\x89PNG"


@pytest.fixture
def formula_file():
    """Write a cover whose file name and community names are spreadsheet formulas or invalid mathtext."""
    path = Path("=1+1")
    path.write_text('{"=cmd()": [0, 1, 2], "$\\\\bad{$": [3, 4]}')
    return path


@pytest.fixture
def control_character_file():
    """Write a cover whose community names contain control characters."""
    path = Path("control_characters")
    path.write_text(json.dumps({"a\r=1+1": [0, 1], "\x1b[2Jb": [2, 3], "c\x07\ufffe": [4, 5]}))
    return path


def test_table_lists_inputs_scores_and_universe(cli):
    result = cli.run_command("x y")
    reference = Reference(COVER_X, COVER_Y)
    assert (result.exit_status, result.stderr) == (0, "")
    assert parse_table(result.stdout) == [
        ["file", "format", "communities", "nodes", "shared", "n", "nmi_max", "nmi_lfk"],
        ["x", "lines", "2", "7"],
        ["y", "lines", "2", "8", "7", "8", f"{reference.compute_nmi('max'):.6f}", f"{reference.compute_nmi_lfk():.6f}"],
        ["universe:", "union", "(the", "nodes", "of", "either", "file)"],
    ]


def test_table_aligns_columns(cli):
    header, _, row, _ = cli.run_command("x ./././y").stdout.splitlines()
    assert header[:41] == "file     format  communities  nodes  shar"
    assert row[:41] == "./././y  lines             2      8      "


def test_json_contains_all_scores(cli):
    record = cli.get_json_record("x y --scores all")
    for score_name in SCORE_CASES.keys() - {"overlapping_vi"}:
        score_case = SCORE_CASES[score_name]
        expected = None if score_case.registry_entry.needs_partitions else score_case.compute_actual(COVER_X, COVER_Y)
        assert record[score_name] == expected


def test_json_always_contains_default_keys(cli):
    assert {"nmi_lfk", "nmi_max", "vi", "nodes"} <= cli.get_json_record("x y --scores f1").keys()


@pytest.mark.parametrize("mode_flag", ["", "--all-pairs"])
def test_json_contains_universe(cli, mode_flag):
    assert cli.get_json_record(f"{mode_flag} x y")["universe"] == "union"
    assert cli.get_json_record(f"{mode_flag} x y --universe 9")["universe"] == "9"


def test_csv_escapes_spreadsheet_formulas(cli, formula_file):
    pytest.importorskip("matplotlib")
    result = cli.run_command(f"{formula_file} x --csv --matches matches.csv --plot matches.png")
    assert result.exit_status == 0
    assert result.stdout.splitlines()[1].startswith("'=1+1,")
    match_rows = parse_csv(Path("matches.csv").read_text())
    assert [(row["side"], row["community"], row["match"], row["overlap"]) for row in match_rows[::2]] == [
        ("truth", "'=cmd()", "0", "3"),
        ("found", "0", "'=cmd()", "3"),
    ]
    assert Path("matches.png").read_bytes().startswith(PNG_SIGNATURE)


def test_plot_flag_writes_contingency_table(cli, formula_file):
    pytest.importorskip("matplotlib")
    assert cli.run_command(f"{formula_file} x --plot table.svg --plot-kind table").exit_status == 0
    assert "Shared nodes" in Path("table.svg").read_text("utf-8")


def test_plot_flag_writes_score_matrix(cli, formula_file):
    pytest.importorskip("matplotlib")
    assert cli.run_command(f"--all-pairs {formula_file} x y --plot matrix.png").exit_status == 0
    assert Path("matrix.png").read_bytes().startswith(PNG_SIGNATURE)


def test_csv_and_svg_escape_control_characters(cli, control_character_file):
    pytest.importorskip("matplotlib")
    result = cli.run_command(f"{control_character_file} x --matches - --plot a.svg")
    assert result.exit_status == 0
    assert [row["community"] for row in parse_csv(result.stdout)[:3]] == ["a\r=1+1", "\\x1b[2Jb", "c\\x07\\ufffe"]
    ElementTree.parse("a.svg")  # An unescaped control character raises ParseError.


def test_terminal_output_escapes_control_characters(cli, control_character_file, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for arguments in (f"{control_character_file} x --matches -", "x \x1b[2J", "x y --\x1b[2J"):
        result = cli.run_command(arguments)
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
