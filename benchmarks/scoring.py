"""The calls that several benchmarks time. Each starts from raw input, so nothing is cached between rounds."""

import baseline
import numpy as np
import pytest

import fastonmi as fo


def compare_csr(x, y, **options):
    return fo.compare(fo.Cover.from_csr(*x), fo.Cover.from_csr(*y), **options)


def compute_nmi_from_csr(x, y):
    return fo.NMI_max(fo.Cover.from_csr(*x), fo.Cover.from_csr(*y))


def compute_baseline_from_csr(x, y):
    _, nmi_max = baseline.compute_nmi_scores(x, y)
    return nmi_max


def compute_baseline_from_lists(X, Y):
    return compute_baseline_from_csr(baseline.build_from_lists(X), baseline.build_from_lists(Y))


def build_baseline_predicate(X, Y):
    """Return the predicate for a reference that skips disjoint pairs. Including those pairs cannot lower NMI_max."""
    expected = fo.NMI_max(X, Y, disjoint_pairs=False)
    return lambda actual, reference: reference == pytest.approx(expected, abs=1e-9) and actual >= expected


def is_similar_score(actual, reference):
    """Return whether two scores differ by less than 0.02, as they must for one generator at two input sizes."""
    return abs(actual - reference) < 0.02


def build_networkit_call(X, Y):
    """Return a function that computes NMI_max with NetworKit.

    NetworKit requires consecutive node indices from 0. That encoding is done here, so it is excluded from the timing.
    """
    import networkit as nk

    node_ids = np.unique([node for cover in (X, Y) for community in cover for node in community]).tolist()
    index_by_id = {node: index for index, node in enumerate(node_ids)}
    encoded_covers = [[[index_by_id[node] for node in community] for community in cover] for cover in (X, Y)]

    def convert_to_networkit_cover(cover):
        networkit_cover = nk.Cover(len(node_ids))
        networkit_cover.setUpperBound(len(cover))
        for community_index, community in enumerate(cover):
            for node in community:
                networkit_cover.addToSubset(community_index, node)
        return networkit_cover

    def compute_nmi():
        distance = nk.community.OverlappingNMIDistance()
        return 1 - distance.getDissimilarity(nk.Graph(len(node_ids)), *map(convert_to_networkit_cover, encoded_covers))

    return compute_nmi
