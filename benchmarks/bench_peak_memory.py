"""The peak memory of one score, relative to the size of its input."""

import subprocess
import sys

import numpy as np
import pytest
from baseline import build_from_lists
from families import GENERATORS, IGRAPH_FAMILIES
from harness import BENCHMARK_DIRECTORY, RESULT_ROWS, ResultRow, format_duration
from inputs import get_csr_pair
from scoring import compare_csr
from workloads import Shape, generate_pair

import fastonmi as fo

pytestmark = [pytest.mark.long, pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")]


def record_peak_memory(title, x, y, temporary_directory, *, score_name="nmi_max"):
    """Compute score_name in a subprocess, validate its value, and append a result row with its peak memory."""
    arrays = (*x, *y)
    paths = [temporary_directory / f"{k}.npy" for k in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    output = subprocess.check_output(
        [sys.executable, BENCHMARK_DIRECTORY / "measure_peak_memory.py", score_name, *paths]
    )
    score, seconds, peak_bytes = map(float, output.split())
    assert score == getattr(compare_csr(x, y), score_name)
    input_bytes = sum(array.nbytes for array in arrays)
    RESULT_ROWS.append(
        ResultRow(
            title=f"peak memory, {title} (first call: {format_duration(seconds)})",
            measurement=f"{peak_bytes / 1e6:,.0f} MB",
            reference_name="input size",
            reference_measurement=f"{input_bytes / 1e6:,.0f} MB",
            ratio=f"{peak_bytes / input_bytes:.1f} times",
        )
    )


@pytest.mark.parametrize("workload", ["big", "hubs"])
def test_measure_peak_memory_on_workload(workload, tmp_path):
    record_peak_memory(workload, *get_csr_pair(workload), tmp_path)


def test_measure_peak_memory_of_omega_on_real_covers(data_directory, tmp_path):
    pair_directory = data_directory / "pairs/dblp-full-copra"
    x, y = (
        build_from_lists(list(fo.read_cover(pair_directory / filename)))
        for filename in ("truth.json.gz", "copra.json.gz")
    )
    record_peak_memory("omega on dblp-full", x, y, tmp_path, score_name="omega")


@pytest.mark.parametrize(
    ("family", "node_count"),
    [
        ("social", 10**6),
        ("ontology", 40_000),
        ("cliques", 200_000),
        ("copies", 200_000),
        ("groups", 230_000),
        ("groups", 2_300_000),
        ("crowds", 400_000),
    ],
)
def test_measure_peak_memory_on_generated_families(family, node_count, tmp_path):
    if family in IGRAPH_FAMILIES:
        pytest.importorskip("igraph")
    x, y = GENERATORS[family](node_count)
    score_names = ("nmi_max", "f1") if family in ("groups", "crowds") else ("nmi_max", "f1", "omega")
    for score_name in score_names:
        record_peak_memory(f"{score_name} on {family}({node_count:,})", x, y, tmp_path, score_name=score_name)


def test_measure_peak_memory_on_100_million_memberships(tmp_path):
    x, y = generate_pair(Shape(66_000_000, 100_000_000, 10, 1_000))
    record_peak_memory("100 M memberships per cover", x, y, tmp_path)
