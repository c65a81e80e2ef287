"""Tests on the public data sets in FASTONMI_DATA, against independently computed values."""

import csv
import json

import pytest

import fastonmi as fo
from fastonmi._cli import main
from tests.utils import layouts
from tests.utils.assertions import convert_to_sorted_sets, create_score_matcher


def read_tsv_rows(path):
    """Return the rows of the TSV file at path as dicts. Require more than 10, so that no test passes vacuously."""
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) > 10
    return rows


def run_cli(capsys, *arguments):
    """Run the CLI with arguments and --json, assert that the exit status is 0, and return the parsed output."""
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def assert_cover_counts(cover, row):
    """Assert that cover has the community, node and membership counts in row."""
    actual = len(cover), len(cover.nodes), sum(map(len, cover))
    expected = int(row["communities"]), int(row["nodes"]), int(row["memberships"])
    assert actual == expected, row["file"]


def read_protein_complexes(data_directory, file_stem):
    return fo.read_cover(data_directory / f"pairs/cyc2008-dip/{file_stem}.txt", skip_fields=2)


def test_cli_scores_match_reference_values(data_directory, capsys):
    for row in read_tsv_rows(data_directory / "expected.tsv"):
        arguments = [
            data_directory / row["x"],
            data_directory / row["y"],
            "--skip-fields",
            2 if "cyc2008" in row["x"] else 0,
        ]
        actual = run_cli(capsys, *arguments, "--scores", "nmi_lfk,nmi_max,f1,omega")
        no_disjoint_scores = run_cli(capsys, *arguments, "--no-disjoint-pairs")
        actual |= {f"{key}_no_disjoint": no_disjoint_scores[key] for key in ("nmi_lfk", "nmi_max")}
        for key in ("nodes", "nmi_lfk", "nmi_max", "nmi_lfk_no_disjoint", "nmi_max_no_disjoint", "f1", "omega"):
            assert actual[key] == create_score_matcher(row[key]), (row["x"], row["y"], key)
        if row["published"]:
            rounded_score = float(f"{actual[row['published_score']]:.6g}")
            assert rounded_score == float(row["published"])


def test_format_samples_have_expected_format_and_counts(data_directory, capsys):
    for row in read_tsv_rows(data_directory / "expected-formats.tsv"):
        path = data_directory / row["file"]
        assert run_cli(capsys, path, path)["truth_format"] == row["format"], path
        assert_cover_counts(fo.read_cover(path), row)
        assert_cover_counts(fo.read_cover(path, format=row["format"]), row)


def test_read_cover_detects_or_suggests_layout_of_pair_files(data_directory):
    paths = sorted(data_directory.glob("pairs/*/*"))
    expected_paths = {
        data_directory / row[side] for row in read_tsv_rows(data_directory / "expected.tsv") for side in "xy"
    }
    assert expected_paths <= set(paths)
    for path in paths:
        if "cyc2008" in str(path):
            with pytest.raises(ValueError, match="Read it with --skip-fields 2") as error:
                fo.read_cover(path)
            assert error.value.readings[0] == {"skip_fields": 2}
        elif ".txt" in path.name:
            assert list(fo.read_cover(path)) == list(fo.read_cover(path, format="lines")), path


def test_read_cover_parses_or_rejects_third_party_files(data_directory):
    for row in read_tsv_rows(data_directory / "expected-wild.tsv"):
        try:
            cover = fo.read_cover(data_directory / row["file"])
        except ValueError:
            assert row["ordinary"] == "no", row["file"]
        else:
            assert_cover_counts(cover, row)


def test_read_cover_parses_top_level_of_third_party_tree(data_directory):
    cover = fo.read_cover(data_directory / "wild/twotriangles_three_level.tree", level=1)
    assert list(cover) == [[1, 2, 3], [4, 5, 6]]


def test_memberships_and_lines_formats_produce_equal_covers(data_directory):
    memberships_cover = fo.read_cover(data_directory / "formats/lfr-community-dat/community_overlapping.dat", shift=-1)
    lines_cover = fo.read_cover(data_directory / "formats/community-per-line/community_overlapping.cover")
    assert convert_to_sorted_sets(memberships_cover) == convert_to_sorted_sets(lines_cover)


def test_read_cover_parses_third_party_exports(data_directory):
    failed_files = [
        file_name for file_name, run_check in layouts.generate_export_checks(data_directory) if not run_check()
    ]
    assert failed_files == []


def test_complex_mmr_matches_clusterone_script(data_directory):
    truth = read_protein_complexes(data_directory, "cyc2008")
    predictions = [read_protein_complexes(data_directory, method) for method in ("clusterone", "coach", "mcl")]
    actual = fo.pairwise([truth], predictions, score="complex_mmr")
    assert actual.round(4).tolist() == [[0.2142, 0.3642, 0.2254]]


def test_complex_recall_with_universe_and_min_size_matches_reference_values(data_directory):
    truth = read_protein_complexes(data_directory, "cyc2008")
    predictions = {
        method: read_protein_complexes(data_directory, method) for method in ("clusterone", "coach", "mcl", "cfinder")
    }
    universe = {protein for cover in predictions.values() for protein in cover.nodes}
    for min_size, expected in ((1, 0.64), (3, 0.685)):
        comparison = fo.compare(truth, predictions["coach"], universe=universe, min_size=min_size)
        assert round(comparison.complex_recall, 3) == expected
