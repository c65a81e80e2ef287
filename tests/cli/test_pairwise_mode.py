"""Tests the --all-pairs mode."""

from pathlib import Path

import pytest

from tests.utils.assertions import create_score_matcher
from tests.utils.cli import COVER_X, COVER_Y, parse_csv, parse_json_lines, parse_table
from tests.utils.reference import Reference


def test_all_pairs_reports_symmetric_score_once_per_pair(cli):
    covers = {"x": COVER_X, "y": COVER_Y, "keyed": [[0, 1, 2], [2, 3], [3, 4, 5]]}
    records = parse_json_lines(cli.run_command("--all-pairs x y keyed --format lines --scores f1 --json").stdout)
    assert [(record["x"], record["y"]) for record in records] == [("x", "y"), ("x", "keyed"), ("y", "keyed")]
    for record in records:
        expected = Reference(covers[record["x"]], covers[record["y"]]).compute_best_match("f1")
        assert record["f1"] == create_score_matcher(expected)


def test_all_pairs_csv_reports_both_orders_and_empty_inapplicable_score(cli):
    result = cli.run_command("--all-pairs x y --scores recall,vi --csv")
    actual = [(row["x"], float(row["recall"]), row["vi"]) for row in parse_csv(result.stdout)]
    assert result.exit_status == 0
    assert actual == [("x", 0.875, ""), ("y", 0.9, "")]
    assert "cannot compute vi" in result.stderr


def test_all_pairs_json_reports_null_for_inapplicable_score(cli):
    records = parse_json_lines(cli.run_command("--all-pairs labels_x labels_y x --json").stdout)
    assert [record["vi"] for record in records] == [2, None, None]


def test_all_pairs_prints_score_matrix(cli):
    rows = parse_table(cli.run_command("--all-pairs labels_x labels_y --scores vi").stdout)
    assert rows[:3] == [
        ["vi", "1", "2"],
        ["1", "labels_x", "0.000000", "2.000000"],
        ["2", "labels_y", "2.000000", "0.000000"],
    ]


def test_all_pairs_prints_vi_matrix_only_if_applicable_or_selected(cli):
    sections = cli.run_command("--all-pairs x y disjoint").stdout.split("\n\n")
    assert [section.split()[0] for section in sections] == ["nmi_max", "nmi_lfk", "universe:"]
    assert "\nvi " in cli.run_command("--all-pairs labels_x labels_y x").stdout
    assert cli.run_command("--all-pairs x y --scores vi").stdout.startswith("vi")


@pytest.mark.parametrize(
    ("arguments", "expected_suffix"),
    [
        ("x y disjoint", "n = 8 to 13; if an algorithm omits nodes, specify all nodes with --universe\n"),
        ("x y", "n = 8\n"),
        ("x y --universe first", "n = 7 to 8\n"),
    ],
)
def test_all_pairs_footer_reports_universe_size_range(cli, arguments, expected_suffix):
    assert cli.run_command(f"--all-pairs {arguments}").stdout.endswith(expected_suffix)


@pytest.mark.parametrize(("second_path", "expects_directory"), [("y", False), ("x", True)])
def test_all_pairs_plot_labels_include_directory_only_for_duplicate_file_names(cli, second_path, expects_directory):
    pytest.importorskip("matplotlib")
    Path("runs").mkdir()
    Path("runs/x").write_text(Path("x").read_text())
    assert cli.run_command(f"--all-pairs runs/x {second_path} --plot a.svg").exit_status == 0
    assert ("runs/x" in Path("a.svg").read_text("utf-8")) == expects_directory
