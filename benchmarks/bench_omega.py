"""The Omega index, against the NMI_max of the baseline."""

import csv

import pytest
from harness import mark_long_case
from inputs import get_csr_pair
from scoring import compare_csr, compute_baseline_from_csr, compute_baseline_from_lists

import fastonmi as fo


@pytest.mark.parametrize("dataset", ["dblp-top5000", "youtube-top5000", "dblp-full"])
def test_measure_omega_on_real_covers_vs_baseline(paired_benchmark, data_directory, dataset):
    with open(data_directory / "expected.tsv", newline="") as file:
        row = next(row for row in csv.DictReader(file, delimiter="\t") if dataset in row["x"])
    X, Y = (list(fo.read_cover(data_directory / row[column])) for column in ("x", "y"))
    expected = pytest.approx((float(row["omega"]), float(row["nmi_max_no_disjoint"])), abs=1e-9)
    paired_benchmark(
        f"Omega, {dataset}",
        lambda: fo.compare(X, Y).omega,
        "baseline's NMI",
        lambda: compute_baseline_from_lists(X, Y),
        predicate=lambda omega, nmi: (omega, nmi) == expected,
    )


@pytest.mark.parametrize("workload", ["sparse", mark_long_case("hubs"), mark_long_case("dense")])
def test_measure_omega_on_workload_vs_baseline(paired_benchmark, workload):
    x, y = get_csr_pair(workload)
    paired_benchmark(
        f"Omega, {workload}",
        lambda: compare_csr(x, y).omega,
        "baseline's NMI",
        lambda: compute_baseline_from_csr(x, y),
        predicate=lambda omega, nmi: 0 < omega < nmi,
    )
