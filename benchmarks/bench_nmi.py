"""NMI_max on the standard workloads and on real covers."""

import pytest
from harness import format_scaled_title, mark_long_case, parametrize_scale
from inputs import get_csr_pair, get_list_pair
from scoring import (
    build_baseline_predicate,
    build_networkit_call,
    compute_baseline_from_csr,
    compute_baseline_from_lists,
    compute_nmi_from_csr,
    is_similar_score,
)

import fastonmi as fo


@parametrize_scale()
@pytest.mark.parametrize("workload", ["lfr", "sparse", "dense", mark_long_case("hubs"), mark_long_case("big")])
def test_measure_nmi_from_csr_vs_baseline(paired_benchmark, workload, scale):
    x, y = get_csr_pair(workload, scale)
    title = format_scaled_title(f"{workload}, CSR", scale)
    paired_benchmark(title, lambda: compute_nmi_from_csr(x, y), "baseline", lambda: compute_baseline_from_csr(x, y))


@parametrize_scale(0.5)
@pytest.mark.parametrize("workload", ["tiny", "lfr", "sparse", "dense"])
def test_measure_nmi_from_lists_vs_baseline(paired_benchmark, workload, scale):
    X, Y = get_list_pair(workload, scale)
    title = format_scaled_title(f"{workload}, lists", scale)
    paired_benchmark(title, lambda: fo.NMI_max(X, Y), "baseline", lambda: compute_baseline_from_lists(X, Y))


@pytest.mark.long
def test_measure_nmi_scaling_at_10x_input_size(paired_benchmark):
    large_pair, small_pair = get_csr_pair("big"), get_csr_pair("sparse")
    paired_benchmark(
        "big, CSR",
        lambda: compute_nmi_from_csr(*large_pair),
        "sparse",
        lambda: compute_nmi_from_csr(*small_pair),
        predicate=is_similar_score,
    )


@pytest.mark.parametrize("workload", ["tiny", "lfr", mark_long_case("sparse"), mark_long_case("dense")])
def test_measure_nmi_vs_networkit(paired_benchmark, workload):
    pytest.importorskip("networkit")
    X, Y = get_list_pair(workload)
    paired_benchmark(f"{workload}, lists", lambda: fo.NMI_max(X, Y), "NetworKit", build_networkit_call(X, Y))


@pytest.mark.parametrize("workload", ["tiny", mark_long_case("lfr")])
def test_measure_nmi_vs_cdlib(paired_benchmark, workload):
    cdlib, evaluation = pytest.importorskip("cdlib"), pytest.importorskip("cdlib.evaluation")
    X, Y = get_list_pair(workload)
    clusterings = [cdlib.NodeClustering(cover, None) for cover in (X, Y)]
    paired_benchmark(
        f"{workload}, lists",
        lambda: fo.NMI_max(X, Y),
        "cdlib",
        lambda: evaluation.overlapping_normalized_mutual_information_MGH(*clusterings).score,
    )


@pytest.mark.parametrize(
    ("dataset", "truth_filename", "found_filename"),
    [
        ("dblp-top5000-slpa", "truth.txt.gz", "slpa.txt.gz"),
        ("youtube-top5000-slpa", "truth.txt.gz", "slpa.txt"),
        ("dblp-full-copra", "truth.json.gz", "copra.json.gz"),
        ("lfr50000-slpa", "truth-first-level.txt.gz", "slpa-run0.txt"),
        ("lfr50000-slpa", "truth-second-level.txt", "slpa-run0.txt"),
    ],
)
def test_measure_nmi_on_real_covers_vs_baseline(
    paired_benchmark, data_directory, dataset, truth_filename, found_filename
):
    pair_directory = data_directory / "pairs" / dataset
    X, Y = (list(fo.read_cover(pair_directory / filename)) for filename in (truth_filename, found_filename))
    level_suffix = truth_filename.partition(".")[0].removeprefix("truth")
    paired_benchmark(
        f"{dataset}{level_suffix}, lists",
        lambda: fo.NMI_max(X, Y),
        "baseline",
        lambda: compute_baseline_from_lists(X, Y),
        predicate=build_baseline_predicate(X, Y),
    )
