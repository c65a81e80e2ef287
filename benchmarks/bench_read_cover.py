"""read_cover on CSV tables and on files with one community per line."""

import csv
import sys
from itertools import pairwise

import numpy as np
import pytest
from harness import mark_long_case, run_command
from inputs import get_barcode_frame, get_list_pair, get_named_pair

import fastonmi as fo

READ_SCRIPT = """import sys, fastonmi
file_format = sys.argv[2] if len(sys.argv) > 2 else None
print(len(fastonmi.read_cover(sys.argv[1], format=file_format)))"""


@pytest.mark.parametrize("layout", ["plain", "quoted", "with 20 more columns"])
def test_measure_read_csv_vs_pandas(paired_benchmark, tmp_path, layout):
    pd = pytest.importorskip("pandas")
    table = get_barcode_frame()[["x"]].rename(columns={"x": "cluster"})
    if layout == "with 20 more columns":
        rng = np.random.default_rng(0)
        table = table[:200_000].assign(**{f"pc{k}": rng.random(200_000) for k in range(20)})
    path = tmp_path / "a.csv"
    table.to_csv(path, quoting=csv.QUOTE_ALL if layout == "quoted" else csv.QUOTE_MINIMAL)

    def count_clusters_with_pandas():
        frame = pd.read_csv(path)
        frame["barcode"].factorize()  # read_cover also factorizes the node IDs.
        _, cluster_labels = frame["cluster"].factorize()
        return len(cluster_labels)

    title = f"read_cover, CSV, {layout}"
    paired_benchmark(title, lambda: len(fo.read_cover(path)), "read_csv, factorize", count_clusters_with_pandas)


def test_measure_read_tree_vs_str_split(paired_benchmark, tmp_path):
    module_paths = np.random.default_rng(0).integers(1, 100, (1_000_000, 2)).tolist()
    path = tmp_path / "a.tree"
    path.write_text("".join(f'{x}:{y}:{k + 1} 1e-06 "n{k}" {k}\n' for k, (x, y) in enumerate(module_paths)))

    def count_finest_modules_with_split():
        rows = map(str.split, path.read_text().splitlines())
        return len(set({int(row[3]): row[0].rpartition(":")[0] for row in rows}.values()))

    paired_benchmark(
        "read_cover, Infomap tree of a million nodes",
        lambda: len(fo.read_cover(path, level=-1)),
        "str.split",
        count_finest_modules_with_split,
    )


def test_measure_read_string_ids_vs_str_split(paired_benchmark, tmp_path):
    cover, _ = get_list_pair("sparse")
    path = tmp_path / "a.txt"
    path.write_text("".join(" ".join(f"g{node}" for node in members) + "\n" for members in cover))
    paired_benchmark(
        "read_cover, sparse with text ids",
        lambda: len(fo.read_cover(path)),
        "str.split",
        lambda: len([line.split() for line in path.read_text().splitlines()]),
    )


@pytest.mark.parametrize("pair_name", ["groups(230,000)", mark_long_case("groups(2,300,000)")])
def test_measure_format_detection_vs_explicit_format(paired_benchmark, tmp_path, pair_name):
    indptr, indices = get_named_pair(pair_name)[0]
    path = tmp_path / "truth.txt"
    with open(path, "w") as file:
        for start, stop in pairwise(indptr.tolist()):
            print("\t".join(map(str, indices[start:stop].tolist())), file=file)
    paired_benchmark(
        f"read_cover, {pair_name} as lines, in a new process",
        lambda: int(run_command(sys.executable, "-c", READ_SCRIPT, path)),
        'format="lines"',
        lambda: int(run_command(sys.executable, "-c", READ_SCRIPT, path, "lines")),
    )
