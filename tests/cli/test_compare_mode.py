"""Tests the default mode, which scores files against TRUTH."""

import json
from pathlib import Path

from tests.utils.cli import parse_csv


def test_compare_mode_continues_after_unreadable_file(cli):
    result = cli.run_command("x malformed y missing x --csv")
    assert result.exit_status == 1
    assert [row["found"] for row in parse_csv(result.stdout)] == ["y", "x"]
    assert result.stderr == (
        "fastonmi: malformed:2: unterminated quoted field; got '\"3'\nfastonmi: missing: No such file or directory\n"
    )


def test_compare_mode_continues_after_empty_universe(cli):
    Path("noise").write_text("-1\n" * 4)
    result = cli.run_command("labels_x noise labels_y --ignore -1 --universe intersection --scores ari,omega --csv")
    assert result.exit_status == 0
    assert [row["ari"] for row in parse_csv(result.stdout)] == ["", "-0.5"]
    assert "cannot compute ari, omega: no nodes to score" in result.stderr
    assert "shares no node" not in result.stderr


def test_compare_mode_keeps_column_and_warns_for_inapplicable_score(cli):
    result = cli.run_command("x y --scores f1,vi,ami --universe 20")
    header, _, row, footer = result.stdout.splitlines()
    assert result.exit_status == 0
    assert header.split()[-4:] == ["n", "f1", "vi", "ami"]
    assert row.split()[-4] == "20"
    assert row.split()[-2:] == ["-", "-"]
    assert footer.startswith("universe: 20")
    assert result.stderr.startswith(
        "fastonmi: y: cannot compute vi, ami: partition scores require X and Y to be partitions of the same nodes,"
        " but node 3 is in"
    )


def test_compare_mode_warns_for_disjoint_node_sets(cli):
    result = cli.run_command("x disjoint --json")
    assert result.exit_status == 0
    assert json.loads(result.stdout)["shared_nodes"] == 0
    assert "shares no node" in result.stderr


def test_chance_flag_reports_only_selected_scores(cli):
    record = cli.get_json_record("x y --scores f1 --chance 2")
    assert [key for key in record if "std" in key] == ["f1_chance_std"]


def test_chance_flag_reports_null_for_inapplicable_score(cli):
    record = cli.get_json_record("x y --chance 2")
    assert record["vi_p_value"] is None
    assert record["nmi_lfk_p_value"] > 0


def test_matches_flag_with_dash_writes_matches_to_stdout_and_scores_to_stderr(cli):
    result = cli.run_command("x y --matches -")
    assert result.exit_status == 0
    assert [row["overlap"] for row in parse_csv(result.stdout)] == ["3", "4", "3", "4"]
    assert "nmi_max" in result.stderr
    assert not Path("-").exists()
