"""Tests the effect of each option on the reported values."""

import json
import re
from pathlib import Path

import pytest

import fastonmi as fo
from fastonmi._cli import main
from tests.utils.assertions import create_score_matcher
from tests.utils.cli import COVER_X, COVER_Y, parse_csv
from tests.utils.reference import Reference


@pytest.mark.parametrize(
    ("arguments", "key", "expected"),
    [
        ("labels_x labels_y", "vi", 2),
        ("labels_x labels_y --normalized", "vi", 1),
        ("labels_x labels_y --base e", "vi", 1.3862943611198906),
        ("x y --overlapping", "vi", Reference(COVER_X, COVER_Y).compute_overlapping_vi()),
        ("x --universe 100 y", "nmi_max", Reference(COVER_X, COVER_Y, 100).compute_nmi("max")),
        ("x y --universe first --workers 2", "nodes", 7),
        ("x y --universe labels_x", "nodes", 2),
        ("labels_x labels_y --format labels,lines", "found_communities", 4),
        ("x disjoint --shift -10", "shared_nodes", 5),
        ("x disjoint --shift=10,0", "shared_nodes", 5),
        ("disjoint x --shift -10,0", "shared_nodes", 5),
        ("x y --skip-fields 0,1", "found_nodes", 6),
        ("keyed keyed --skip-fields 1", "nodes", 6),
        ("table table --columns id,a --columns id,b", "vi", 2),
        ("table table --columns 0,1 --columns 0,2", "vi", 2),
        ("table table --columns 0,1:2 --columns #,-1 --skip-lines 1", "vi", 2),
        ("labels_x labels_y --ignore 1, --ignore ,0", "truth_communities", 1),
        ("x item_lists --columns= --columns 1,# --item-delimiter auto,+ --skip-lines 0,1", "nmi_max", 1),
        ("x y --scores precision --min-size 4", "precision", 0.8),
        ("labels_x labels_y --scores complex_mmr", "complex_mmr", 0.25),
        ("x y --shift 0,5", "shared_nodes", 2),
        ("labels_x labels_y --scores complex_mmr --threshold 0.2", "complex_mmr", 0.25),
        (
            "x y --scores f1 --chance 20 --seed 3",
            "f1_chance_mean",
            fo.compare(COVER_X, COVER_Y).chance("f1", draws=20, seed=3).mean,
        ),
    ],
)
def test_cli_flag_changes_field_of_json_record(cli, arguments, key, expected):
    assert cli.get_json_record(arguments)[key] == create_score_matcher(expected)


def test_ignore_requires_quotes_around_label_with_comma(capsys):
    Path("types").write_text('id,cluster\n0,"T, naive"\n1,B\n2,B\n')
    with pytest.raises(SystemExit):
        main(["types", "types", "--ignore", "T, naive"])
    assert main(["types", "types", "--ignore", '"T, naive"', "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["found_communities"] == 1


def test_no_disjoint_pairs_and_onmi_flags_exclude_disjoint_pairs(cli):
    large_cover, complement_cover = [range(22)], [[22], range(23, 29)]
    for file_name, cover in (("large", large_cover), ("complement", complement_cover)):
        Path(file_name).write_text("".join(" ".join(map(str, members)) + "\n" for members in cover))
    expected = Reference(large_cover, complement_cover).compute_nmi_lfk()
    assert expected > Reference(large_cover, complement_cover, disjoint_pairs=False).compute_nmi_lfk() == 0
    for mode_flag in ("", "--all-pairs"):
        assert cli.get_json_record(f"{mode_flag} large complement")["nmi_lfk"] == create_score_matcher(expected)
        assert cli.get_json_record(f"{mode_flag} large complement --no-disjoint-pairs")["nmi_lfk"] == 0
    assert "lfkNMI:\t0\n" in cli.run_command("large complement --onmi").stdout


def test_shift_is_accepted_if_shared_node_count_does_not_decrease(cli):
    Path("superset").write_text("-1 0 1\n2 3 4 5 6 7 8\n")
    assert cli.get_json_record("x superset --shift 1")["shared_nodes"] == 7


@pytest.mark.parametrize(
    ("arguments", "key", "expected"),
    [
        ("--threshold 0.2", "complex_precision", 1),
        ("--scores f1 --threshold 0.2", "complex_precision", 1),
        ("--scores f1 --base 4", "vi", 1),
        ("--scores f1 --normalized", "vi", 1),
        ("--scores f1 --overlapping", "vi", Reference([[0, 1], [2, 3]], [[0, 2], [1, 3]]).compute_overlapping_vi()),
    ],
)
def test_unused_score_option_hint_selects_affected_score(cli, arguments, key, expected):
    result = cli.run_command(f"labels_x labels_y {arguments}")
    assert result.exit_status == 2
    suggested_flag = re.search(r"or specify (--scores \S+)", result.stderr)[1]
    rows = parse_csv(cli.run_command(f"labels_x labels_y {arguments} {suggested_flag} --csv").stdout)
    assert float(rows[0][key]) == create_score_matcher(expected)


@pytest.mark.parametrize("score_name", [name for name in fo.SCORES if name.startswith("complex_")])
def test_threshold_flag_is_accepted_only_if_score_depends_on_it(cli, score_name):
    comparison = fo.compare(COVER_X, COVER_Y)
    depends_on_threshold = comparison.to_dict([score_name], threshold=0.9) != comparison.to_dict([score_name])
    actual = cli.run_command(f"x y --scores {score_name} --threshold 0.9").exit_status
    assert actual == (0 if depends_on_threshold else 2)
