"""VI, ARI and AMI on label vectors, against published implementations."""

import numpy as np
import pytest
from harness import format_scaled_title, parametrize_scale
from workloads import generate_label_pair

import fastonmi as fo


@pytest.mark.parametrize("node_count", [1_100_000, 3_000_000])
@pytest.mark.parametrize("label_count", [20, 28_000])
def test_measure_vi_vs_scikit_image(paired_benchmark, label_count, node_count):
    metrics = pytest.importorskip("skimage.metrics")
    x, y = generate_label_pair(label_count, node_count)
    title = f"VI, {label_count:,} labels, {node_count:,} nodes"
    paired_benchmark(title, lambda: fo.VI(x, y), "scikit-image", lambda: metrics.variation_of_information(x, y).sum())


@pytest.mark.parametrize("label_count", [20, 30_000])
def test_measure_vi_vs_igraph(paired_benchmark, label_count):
    igraph = pytest.importorskip("igraph")
    x, y = (labels.tolist() for labels in generate_label_pair(label_count))
    title = f"VI, {label_count:,} labels in lists"
    paired_benchmark(title, lambda: fo.VI(x, y, base=np.e), "igraph", lambda: igraph.compare_communities(x, y, "vi"))


@pytest.mark.parametrize("label_count", [20, 30_000])
def test_measure_ari_vs_scikit_learn(paired_benchmark, label_count):
    metrics = pytest.importorskip("sklearn.metrics")
    x, y = generate_label_pair(label_count)
    title = f"ARI, {label_count:,} labels"
    paired_benchmark(title, lambda: fo.compare(x, y).ari, "scikit-learn", lambda: metrics.adjusted_rand_score(x, y))


@parametrize_scale()
def test_measure_ami_vs_scikit_learn(paired_benchmark, scale):
    metrics = pytest.importorskip("sklearn.metrics")
    rng, node_count = np.random.default_rng(0), int(100_000 * scale)
    x = (node_count // 50 * rng.random(node_count) ** 2).astype(int)
    y = np.where(rng.random(node_count) < 0.2, rng.permutation(x), x)
    paired_benchmark(
        format_scaled_title("AMI, 100,000 nodes in 2,000 groups", scale),
        lambda: fo.compare(x, y).ami,
        "scikit-learn",
        lambda: metrics.adjusted_mutual_info_score(x, y),
    )
