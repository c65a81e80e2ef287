"""The command-line interface, including process start-up."""

import json
import sys

import pytest
from harness import run_command
from inputs import get_barcode_frame, get_list_pair

import fastonmi as fo

BASELINE_SCRIPT = """import sys, baseline
x, y = (baseline.build_from_lists([list(map(int, line.split())) for line in open(path)]) for path in sys.argv[1:])
print(baseline.compute_nmi_scores(x, y)[1])"""

PANDAS_SCRIPT = """import sys, pandas as pd
from sklearn.metrics import adjusted_rand_score
frame = pd.read_csv(sys.argv[1]).merge(pd.read_csv(sys.argv[2]), on="barcode")
print(adjusted_rand_score(frame["cluster_x"], frame["cluster_y"]))"""


def write_workload(workload, output_directory):
    """Write both covers of `workload` with one community per line, and return their paths."""
    paths = output_directory / "x.txt", output_directory / "y.txt"
    for path, cover in zip(paths, get_list_pair(workload), strict=True):
        path.write_text("".join(" ".join(map(str, community)) + "\n" for community in cover))
    return paths


def run_cli(*arguments):
    """Run fastonmi with --json, and return the parsed output."""
    return json.loads(run_command(sys.executable, "-m", "fastonmi", *arguments, "--json"))


def test_measure_cli_on_large_files_vs_baseline(paired_benchmark, tmp_path):
    paths = write_workload("sparse", tmp_path)
    paired_benchmark(
        "command, sparse",
        lambda: run_cli(*paths)["nmi_max"],
        "str.split and baseline",
        lambda: float(run_command(sys.executable, "-c", BASELINE_SCRIPT, *paths)),
    )


def test_measure_cli_startup_vs_numpy_import(paired_benchmark, tmp_path):
    paths = write_workload("tiny", tmp_path)
    paired_benchmark(
        "command, tiny",
        lambda: run_cli(*paths)["nmi_max"],
        "import numpy",
        lambda: run_command(sys.executable, "-c", "import numpy"),
        predicate=lambda actual, _: actual == fo.NMI_max(*get_list_pair("tiny")),
    )


def test_measure_cli_on_csv_files_vs_pandas(paired_benchmark, tmp_path):
    pytest.importorskip("sklearn")
    frame = get_barcode_frame()
    paths = tmp_path / "x.csv", tmp_path / "y.csv"
    frame["x"].rename("cluster").to_csv(paths[0])
    frame["y"].rename("cluster").sample(frac=1, random_state=0).to_csv(paths[1])
    paired_benchmark(
        "command, two CSV files of a million barcodes",
        lambda: run_cli(*paths, "--scores", "ari")["ari"],
        "pandas and scikit-learn",
        lambda: float(run_command(sys.executable, "-c", PANDAS_SCRIPT, *paths)),
    )
