"""Tests how the command loads input files and stdin."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.cli import COVER_X, COVER_Y, parse_json_lines
from tests.utils.reference import Reference

# Level 1 is the cover in the file "y". Level 2 splits its second community.
TREE_FILE_CONTENT = """# path flow name node_id
1:1 0.125 "0" 0
1:2 0.125 "1" 1
1:3 0.125 "2" 2
2:1:1 0.125 "3" 3
2:1:2 0.125 "4" 4
2:2:1 0.125 "5" 5
2:2:2 0.125 "6" 6
2:2:3 0.125 "7" 7
"""


def test_dash_argument_reads_stdin(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("x").read_bytes())))
    assert cli.get_json_record("- x")["nmi_max"] == 1


def test_truth_from_pipe_is_reused_for_all_files():
    command = [sys.executable, "-m", "fastonmi", "-", "y", "x", "--json"]
    stdout = subprocess.check_output(command, input=Path("x").read_bytes())
    assert [record["nmi_max"] for record in parse_json_lines(stdout)] == [fo.NMI_max(COVER_X, COVER_Y), 1]


def test_per_side_hint_requires_ambiguous_layout_in_compare_mode(cli):
    hint = "To apply a flag to this side only"
    assert hint in cli.run_command("x keyed").stderr
    assert hint not in cli.run_command("x malformed").stderr
    assert hint not in cli.run_command("--all-pairs x keyed").stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "memberships y --format memberships,auto",
        "named y --skip-fields 1,0",
        "pairs y --columns 1,0 --columns=",
        "y memberships --format auto,memberships",
        "y named --skip-fields 0,1",
        "y pairs --columns= --columns 1,0",
    ],
)
def test_per_side_hint_forms_apply_to_one_file(cli, arguments):
    memberships = [(node, label) for label, members in enumerate(COVER_Y) for node in members]
    Path("memberships").write_text("".join(f"{node} {label}\n" for node, label in memberships))
    Path("pairs").write_text("".join(f"{label} {node}\n" for node, label in memberships))
    Path("named").write_text("8 0 1 2\n9 3 4 5 6 7\n")
    assert cli.get_json_record(arguments)["nmi_max"] == 1


def test_shift_error_hints_give_described_scores(cli):
    Path("one_based").write_text("1 2 3 4\n4 5 6 7\n")
    assert "omit --shift" in cli.run_command("x x --shift 1").stderr
    assert cli.get_json_record("x x")["nmi_max"] == 1
    error_message = cli.run_command("x one_based --shift 1").stderr
    assert "shift TRUTH with --shift=1,0, or skip this check with --shift=0,1" in error_message
    assert cli.get_json_record("x one_based --shift=1,0")["nmi_max"] == 1
    expected = Reference(COVER_X, [[2, 3, 4, 5], [5, 6, 7, 8]]).compute_nmi("max")
    assert cli.get_json_record("x one_based --shift=0,1")["nmi_max"] == create_score_matcher(expected)


@pytest.mark.parametrize("mode_flag", ["", "--all-pairs"])
def test_duplicates_are_scored_and_reported_by_default(cli, mode_flag):
    Path("duplicates").write_text("0 1 2\n2 1 0\n3 4 5 6 7\n0 1 2\n")
    result = cli.run_command(f"{mode_flag} duplicates x --json")
    expected = Reference([*COVER_Y, COVER_Y[0], COVER_Y[0]], COVER_X).compute_nmi("max")
    assert parse_json_lines(result.stdout)[0]["nmi_max"] == create_score_matcher(expected)
    assert result.stderr == (
        "fastonmi: duplicates has 2 duplicate communities out of 4. Duplicates affect the scores; to remove them,"
        " specify --drop-duplicates\n"
    )


@pytest.mark.parametrize("mode_flag", ["", "--all-pairs"])
def test_drop_duplicates_flag_applies_to_every_file(cli, mode_flag):
    Path("x").write_text(Path("x").read_text() + "6 5 4 3\n")
    Path("y").write_text(Path("y").read_text() * 2)
    result = cli.run_command(f"{mode_flag} x y --drop-duplicates --json")
    assert parse_json_lines(result.stdout)[0]["nmi_max"] == create_score_matcher(
        Reference(COVER_X, COVER_Y).compute_nmi("max")
    )
    assert result.stderr == (
        "fastonmi: x: dropped 1 duplicate community out of 3\nfastonmi: y: dropped 2 duplicate communities out of 4\n"
    )


@pytest.mark.parametrize(
    ("arguments", "expected_counts"),
    [
        ("a.tree a.tree --level 1", (2, 2)),
        ("a.tree a.tree --level -1,1", (3, 2)),
        ("a.tree a.tree --level 2,all", (3, 4)),
        ("y a.tree --level ,2", (2, 3)),
        ("y a.tree --level 2", (2, 3)),
        ("a.tree y --level -1", (3, 2)),
        ("y a.tree --level 2 --format lines,auto", (2, 3)),
    ],
)
def test_level_flag_selects_hierarchy_level(cli, arguments, expected_counts):
    Path("a.tree").write_text(TREE_FILE_CONTENT)
    record = cli.get_json_record(arguments)
    assert (record["truth_communities"], record["found_communities"]) == expected_counts


@pytest.mark.parametrize("arguments", ["x y --level 2", "--all-pairs x y --level 2"])
def test_single_level_requires_a_tree_file(cli, arguments):
    result = cli.run_command(arguments)
    assert (result.exit_status, result.stdout) == (1, "")
    assert "--level 2 requires an Infomap tree" in result.stderr


def test_single_level_applies_only_to_tree_files(cli):
    Path("a.tree").write_text(TREE_FILE_CONTENT)
    result = cli.run_command("y y a.tree y --level 2 --json")
    assert result.exit_status == 0
    assert [record["found_communities"] for record in parse_json_lines(result.stdout)] == [2, 3, 2]


def test_per_side_level_rejects_file_that_is_not_a_tree(cli):
    Path("a.tree").write_text(TREE_FILE_CONTENT)
    assert "y: level=2 requires an Infomap tree" in cli.run_command("y a.tree --level 2,2").stderr


def test_single_level_reads_standard_input_once(cli, monkeypatch):
    Path("a.tree").write_text(TREE_FILE_CONTENT)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"1 2 3\n4 5\n")))
    record = cli.get_json_record("- a.tree --level 2")
    assert (record["truth_communities"], record["found_communities"]) == (2, 3)
