"""Tests the misread and rejection rates of the sniffer on generated files.

`python -m tests.utils.corpus SEED` and `python -m tests.utils.tables SEED` run more cases.
"""

import importlib
from collections import Counter
from itertools import islice

import pytest

import fastonmi as fo
from tests.utils import layouts


def import_case_generator(module_name, *dependency_names):
    """Return the module `tests.utils.<module_name>`, or skip the test if one of `dependency_names` is not installed."""
    for dependency_name in dependency_names:
        pytest.importorskip(dependency_name)
    return importlib.import_module(f"tests.utils.{module_name}")


def test_corpus_has_no_misreads_and_low_rejection_rate():
    corpus = import_case_generator("corpus", "networkx")
    counts_by_layout, _ = corpus.count_outcomes(corpus.generate_cases(seed=1, round_count=1))
    total_counts = sum(counts_by_layout.values(), Counter())
    assert total_counts["misread"] == 0
    assert total_counts["unambiguous correct"] >= 0.99 * total_counts["unambiguous"] > 400


def test_algorithm_outputs_have_low_rejection_and_misread_rates():
    runs = import_case_generator("runs", "networkx")
    counts_by_layout, _ = runs.count_outcomes(islice(runs.generate_cases(), 0, None, 3))
    lines_counts, label_counts = counts_by_layout["lines"], counts_by_layout["node and label"]
    assert lines_counts["rejected"] <= 0.021 * lines_counts["files"] > 30
    assert label_counts["rejected"] <= 0.01 * label_counts["files"] > 4
    # The edges of a star graph, and one node repeated on six lines, are indistinguishable from other layouts.
    assert lines_counts["misread"] <= 4
    assert label_counts["misread"] == 0


def test_tables_in_pandas_pyarrow_polars_and_r_dialects_round_trip():
    tables = import_case_generator("tables", "pandas", "pyarrow", "polars")
    counts_by_option_set, misread_counts = tables.count_outcomes(islice(tables.generate_cases(seed=1), 0, None, 3))
    scalar_label_counts = counts_by_option_set["defaults, scalar labels"]
    assert not misread_counts
    assert counts_by_option_set["all options"].keys() == scalar_label_counts.keys() == {"correct"}
    assert scalar_label_counts.total() > 100


def test_read_cover_detects_or_rejects_each_layout_case():
    failed_case_names = [case_name for case_name, predicate in layouts.generate_layout_checks() if not predicate()]
    assert failed_case_names == []


def test_suggested_options_produce_cover_described_in_error(tmp_path):
    corpus = import_case_generator("corpus", "networkx")
    suggestion_count = 0
    for case in islice(corpus.generate_cases(seed=2, round_count=1), 0, None, 3):
        if case.is_unambiguous:
            continue
        path = tmp_path / case.file_name
        path.write_text(case.text)
        try:
            fo.read_cover(path)
        except ValueError as error:
            readings, message = error.readings, str(error)
            assert len(readings) <= 3
            for options in readings:
                cover = fo.read_cover(path, **options)
                assert (
                    f"{len(cover):,} communities of {len(cover.nodes):,} nodes, starting with {cover[0][0]!r}"
                    in message
                )
                suggestion_count += 1
    assert suggestion_count > 100
