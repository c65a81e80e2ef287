"""Tests of the parameters of read_cover."""

import pytest

from tests.io.samples import SAMPLES
from tests.io.utils import COVER, format_membership_rows, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets
from tests.utils.tuning import override_tuning


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0 1 2 3 4\n1 4 5 6\n2 7 8\n", {"format": "circles"}, COVER),
        (
            "who,team\n" + format_membership_rows("p{node},t{community}"),
            {"columns": ("Team", "team")},
            [["t0"], ["t1"], ["t2"]],
        ),
        ("who,team\n" + format_membership_rows("{node},{community}"), {"columns": (0, 1)}, COVER),
        ("who,team\n1,0\n", {"columns": (0, 1), "skip_lines": 0}, [["who"], [1]]),
        ("name,subunits\nA,1;2;3;4\nA,4;5;6\nB,7;8", {"columns": ("subunits", None), "item_delimiter": ";"}, COVER),
        ("1 2 3 4 a\n4 5 6 b\n7 8 c\n", {"columns": (slice(-1), -1)}, COVER),
        ("0 a 0.9\n1 a 0.5 b 0.5\n", {"columns": (0, slice(1, None, 2))}, [[0, 1], [1]]),
        ("a:0\nb:0\nc:1\n", {"delimiter": ":"}, [["a", "b"], ["c"]]),
        ("1 2\n2\nNA\n", {"format": "labels"}, [[0], [0, 1]]),
        ("-1\n0\n0\nnoise\n", {"ignore": [-1, "noise"]}, [[1, 2]]),
        ("[[1, 2, 0], [3, 0, 0], [4]]", {"ignore": 0}, [[1, 2], [3], [4]]),
        ("0: 1 2\n-1: 3 4\n0: 5\n", {"ignore": -1}, [[1, 2], [5]]),
        ("0: 1 2\n1: 3 0\n", {"ignore": 0}, [[1, 2], [3]]),
        ("a 1 2\nnoise 3\n", {"format": "circles", "ignore": "noise"}, [[1, 2]]),
        ("(a);b(c),1\nc(1);d(2),2\n", {"columns": (0, 1), "item_delimiter": ";"}, [["(a)", "b(c)"], ["c(1)", "d(2)"]]),
        ("1;2 0\n3 1\n", {"columns": (0, 1), "item_delimiter": ";"}, [[1, 2], [3]]),
        ('"a,b",T cell\nc,B cell\n', {"columns": (0, 1), "item_delimiter": ","}, [["a", "b"], ["c"]]),
        ("a title\n[[1, 2], [3]]", {"skip_lines": 1}, [[1, 2], [3]]),
        ('"1,2" 3\n', {"delimiter": " "}, [["1,2", 3]]),
    ],
)
def test_read_cover_applies_explicit_options(tmp_path, text, options, expected):
    actual = write_and_read_cover(tmp_path, text, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "csv"},
        {"level": 0},
        {"delimiter": "ab"},
        {"skip_fields": -1},
        {"columns": "ab"},
        {"columns": (None, None)},
        {"columns": (slice(3, 0, -1), 0)},
        {"item_delimiter": "and"},
        {"skip_lines": -1},
        {"encoding": "nonsense"},
    ],
)
def test_read_cover_rejects_invalid_option_values(tmp_path, options):
    (option_name,) = options
    with pytest.raises(ValueError, match=option_name) as error:
        write_and_read_cover(tmp_path, "1 2\n", **options)
    assert error.value.readings == []


@pytest.mark.parametrize(
    ("text", "options"),
    [("1 2\n", {"skip_fields": 1, "columns": (0, 1)}), ("a\t\tb\tc\n", {"skip_fields": 1, "format": "gmt"})],
    ids=["columns", "gmt"],
)
def test_read_cover_rejects_skip_fields_with_incompatible_options(tmp_path, text, options):
    with pytest.raises(ValueError, match="skip_fields requires"):
        write_and_read_cover(tmp_path, text, **options)


def test_read_cover_rejects_columns_with_non_table_format(tmp_path):
    with pytest.raises(ValueError, match="columns requires format='table' or None; got format='lines'"):
        write_and_read_cover(tmp_path, "1 2\n", columns=(0, 1), format="lines")


def test_read_cover_with_one_worker_never_uses_default_worker_count(tmp_path, monkeypatch):
    call_count = 0

    def get_mock_worker_count():
        nonlocal call_count
        call_count += 1
        return 2

    monkeypatch.setattr("fastonmi._kernels.core.parallel.get_default_thread_count", get_mock_worker_count)
    with override_tuning():
        for file_name, (text, _) in SAMPLES.items():
            write_and_read_cover(tmp_path, text, file_name, workers=1)
        assert call_count == 0
        # Omitting workers verifies that read_cover calls the mock.
        write_and_read_cover(tmp_path, "1 2 3\n")
    assert call_count > 0
