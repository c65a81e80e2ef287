"""Calls that compute multiple scores from one Comparison, against NMI_max."""

import pytest
from inputs import get_csr_pair, get_list_pair
from scoring import compare_csr, compute_nmi_from_csr

import fastonmi as fo


def test_measure_four_scores_vs_single_nmi(paired_benchmark):
    x, y = get_csr_pair("sparse")

    def compute_four_scores():
        comparison = compare_csr(x, y)
        return comparison.nmi_max, comparison.nmi_lfk, comparison.f1, comparison.jaccard

    paired_benchmark(
        "sparse, both NMIs, F1 and Jaccard",
        lambda: compute_four_scores()[0],
        "NMI_max",
        lambda: compute_nmi_from_csr(x, y),
    )


@pytest.mark.parametrize(("workload", "draw_count"), [("lfr", 200), ("sparse", 20)])
def test_measure_permutation_test_vs_nmi_loop(paired_benchmark, workload, draw_count):
    x, y = get_csr_pair(workload)
    paired_benchmark(
        f"chance, {draw_count} draws on {workload}",
        lambda: compare_csr(x, y).chance(draws=draw_count).observed,
        "loop of NMI_max",
        lambda: [compute_nmi_from_csr(x, y) for _ in range(draw_count)][-1],
    )


def test_measure_permutation_test_on_string_ids_vs_integer_ids(paired_benchmark):
    integer_pair = get_list_pair("sparse")
    string_covers = [fo.Cover([[f"user_{node}" for node in members] for members in cover]) for cover in integer_pair]
    integer_covers = [fo.Cover(cover) for cover in integer_pair]
    paired_benchmark(
        "chance, 20 draws on sparse with string IDs",
        lambda: fo.compare(*string_covers).chance(draws=20).observed,
        "integer IDs",
        lambda: fo.compare(*integer_covers).chance(draws=20).observed,
    )
