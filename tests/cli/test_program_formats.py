"""Tests --onmi and --mutual, which read and print as those programs do."""

import gzip
import io
import random
import subprocess
import sys
from pathlib import Path

import pytest

from fastonmi._cli.onmi_reader import read_onmi_cover
from tests.utils.cli import COVER_X, COVER_Y
from tests.utils.reference import Reference

# read_cover drops, splits or merges most of these tokens.
SPECIAL_TOKENS = [
    *("NA", "nan", "ARG5,6", "a;b", "#", "#a", "%", '"', '"3"', "[1]", "a:", "é"),
    *("2.0", "02", "+2", "2e0", "-0", "-2", "٢", "9" * 18, "9" * 19, "9" * 30),
]


def write_cover(path, cover):
    Path(path).write_text("".join(" ".join(map(str, members)) + "\n" for members in cover), "utf-8")


def format_expected_output(program_name, cover_x, cover_y):
    reference = Reference(cover_x, cover_y, disjoint_pairs=False)
    nmi_lfk = float(reference.compute_nmi_lfk())
    if program_name == "mutual":
        return f"mutual3:\t{nmi_lfk:.6g}\n"
    nmi_max, nmi_sum = float(reference.compute_nmi("max")), float(reference.compute_nmi("arithmetic"))
    return f"NMI<Max>:\t{nmi_max:.6g}\nOther measures:\n  lfkNMI:\t{nmi_lfk:.6g}\n  NMI<Sum>:\t{nmi_sum:.6g}\n"


@pytest.mark.parametrize("program_name", ["onmi", "mutual"])
def test_program_flag_prints_program_format(cli, program_name):
    result = cli.run_command(f"x y --{program_name}")
    assert result.stdout == format_expected_output(program_name, COVER_X, COVER_Y)
    assert result.stderr == "fastonmi: universe: union (the nodes of either file), n = 8\n"


@pytest.mark.parametrize("program_name", ["onmi", "mutual"])
def test_program_flag_omits_warnings_if_stderr_is_merged(program_name):
    write_cover("duplicates", COVER_Y * 2)
    command = [sys.executable, "-m", "fastonmi", "x", "duplicates", f"--{program_name}"]
    actual = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert actual == format_expected_output(program_name, COVER_X, COVER_Y * 2)


@pytest.mark.parametrize("program_name", ["onmi", "mutual"])
def test_program_flag_reads_ambiguous_file_as_lines(cli, program_name):
    expected = format_expected_output(program_name, COVER_X, [[1, 0, 2], [2, 3], [3, 4, 5]])
    assert cli.run_command(f"x keyed --{program_name}").stdout == expected


@pytest.mark.parametrize("program_name", ["onmi", "mutual"])
@pytest.mark.parametrize("layout_flag", ["--format labels", "--format auto", "--ignore -1"])
def test_layout_flag_overrides_program_input_format(cli, program_name, layout_flag):
    expected = format_expected_output(program_name, [[0, 1], [2, 3]], [[0, 2], [1, 3]])
    assert cli.run_command(f"labels_x labels_y --{program_name} {layout_flag}").stdout == expected


@pytest.mark.parametrize("program_name", ["onmi", "mutual"])
def test_program_flag_accepts_shift_from_off_by_one_hint(cli, program_name):
    write_cover("one_based", [range(1, 16), range(16, 31)])
    write_cover("zero_based", [range(15), range(15, 30)])
    assert "--shift=1" in cli.run_command(f"one_based zero_based --{program_name}").stderr
    expected = format_expected_output(program_name, COVER_X, COVER_X)
    assert cli.run_command(f"one_based zero_based --{program_name} --shift=1").stdout == expected


def test_mutual_flag_skips_comments_and_parses_numbers(cli):
    Path("tp").write_text("#module 0 size: 3\n0 1 2.0\n#module 1 size: 5\n3 4 5 6 7\n")
    assert cli.run_command("x tp --mutual").stdout == format_expected_output("mutual", COVER_X, COVER_Y)


def test_mutual_flag_excludes_disjoint_pairs(cli):
    write_cover("large", [range(22)])
    write_cover("complement", [[22], range(23, 29)])
    assert cli.run_command("large complement --mutual").stdout == "mutual3:\t0\n"


@pytest.mark.parametrize("token", SPECIAL_TOKENS)
def test_onmi_scores_do_not_depend_on_id_spelling(cli, token):
    for path, cover in (("x", COVER_X), ("y", COVER_Y)):
        write_cover(path, [[token if node == 3 else node for node in members] for members in cover])
    assert cli.run_command("x y --onmi").stdout == format_expected_output("onmi", COVER_X, COVER_Y)


def test_onmi_flag_distinguishes_spellings_across_files(cli):
    write_cover("y", [[0, 1, "2.0"], COVER_Y[1]])
    assert cli.run_command("x y --onmi").stdout == format_expected_output("onmi", COVER_X, [[0, 1, 8], COVER_Y[1]])


def test_onmi_flag_reads_universe_file_as_tokens(cli):
    Path("universe").write_text("0 1 2 3\n4 5 6 7\nNA\nARG5,6,7\n")
    assert cli.run_command("x y --onmi --universe universe").stderr.endswith("n = 10\n")


def test_onmi_flag_reads_gzip_from_stdin_with_encoding(cli, monkeypatch):
    content = gzip.compress(Path("y").read_text().encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    actual = cli.run_command("x - --onmi --encoding ,utf-16").stdout
    assert actual == format_expected_output("onmi", COVER_X, COVER_Y)


@pytest.mark.parametrize("extra_tokens", [[], ["00", "02"], ["9" * 18], ["9" * 19], SPECIAL_TOKENS])
def test_read_onmi_cover_matches_str_split(extra_tokens):
    rng = random.Random(0)
    tokens = ["0", "2", "10", "1000000", *extra_tokens]
    for _ in range(100):
        separators = rng.choices([" ", "\t", " \t ", "\n", "\r\n", " \n\n", "\f"], k=rng.randrange(12))
        text = rng.choice(["", " ", "\n"]) + "".join(rng.choice(tokens) + separator for separator in separators)
        text += rng.choice(["", rng.choice(tokens)])
        Path("tokens").write_bytes(text.encode())
        expected = [sorted(set(line.split())) for line in text.split("\n") if line.split()]
        assert [sorted(map(str, members)) for members in read_onmi_cover("tokens")] == expected


def test_onmi_comment_warning_hint_skips_comment(cli):
    Path("commented").write_text("# a comment\n" + Path("y").read_text())
    assert "--format lines" in cli.run_command("x commented --onmi").stderr
    actual = cli.run_command("x commented --onmi --format lines")
    assert actual == cli.run_command("x y --onmi")
