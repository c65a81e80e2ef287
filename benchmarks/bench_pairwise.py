"""Score matrices from pairwise."""

from itertools import combinations

import numpy as np
import pytest
from workloads import SHAPES, convert_to_lists, generate_pair

import fastonmi as fo


def test_measure_pairwise_vs_nmi_loop(paired_benchmark):
    # The seed determines the ground truth, so these are noisy copies of one cover, like repeated runs of an algorithm.
    covers = [convert_to_lists(generate_pair(SHAPES["lfr"], noise=noise)[1]) for noise in np.linspace(0.05, 0.4, 200)]
    paired_benchmark(
        "pairwise, 200 lfr covers",
        lambda: fo.pairwise(covers)[np.triu_indices(len(covers), 1)],
        "loop of NMI_max",
        lambda: [fo.NMI_max(X, Y) for X, Y in combinations(covers, 2)],
        predicate=np.array_equal,
    )


def test_measure_pairwise_on_subsamples_vs_full_vectors(paired_benchmark):
    pd = pytest.importorskip("pandas")
    rng, node_count = np.random.default_rng(0), 80_000
    true_labels = rng.integers(12, size=node_count)
    label_vectors = [
        np.where(rng.random(node_count) < 0.2, rng.integers(12, size=node_count), true_labels) for _ in range(60)
    ]
    subsamples = [pd.Series(labels).sample(frac=0.8, random_state=seed) for seed, labels in enumerate(label_vectors)]
    paired_benchmark(
        "pairwise, 60 subsamples",
        lambda: fo.pairwise(subsamples, score="ari", universe="intersection"),
        "full label vectors",
        lambda: fo.pairwise(label_vectors, score="ari"),
        predicate=lambda actual, reference: np.allclose(actual, reference, atol=0.02),
    )
