"""NMI_max and best-match cosine against multithreaded sparse matrix libraries."""

import numpy as np
import pytest
from harness import mark_long_case
from inputs import get_named_pair
from scipy import sparse
from scoring import compare_csr, compute_nmi_from_csr

PAIR_NAMES = ["lfr", "sparse", "social", mark_long_case("hubs"), "groups(23,000)", mark_long_case("groups(230,000)")]


def compute_column_count(*covers):
    return 1 + max(int(indices.max()) for _, indices in covers)


@pytest.mark.parametrize("pair_name", PAIR_NAMES)
def test_measure_nmi_vs_graphblas_product(paired_benchmark, pair_name):
    """The reference computes only the overlap matrix, so the predicate validates the sum of its entries."""
    graphblas = pytest.importorskip("graphblas")
    x, y = get_named_pair(pair_name)
    column_count = compute_column_count(x, y)
    degrees_x, degrees_y = (np.bincount(indices, minlength=column_count) for _, indices in (x, y))

    def compute_overlaps():
        matrix_x, matrix_y = (graphblas.Matrix.from_csr(*cover, True, ncols=column_count) for cover in (x, y))
        return matrix_x.mxm(matrix_y.T, graphblas.semiring.plus_pair["INT32"]).new()

    def has_expected_sum(_, overlaps):
        return overlaps.reduce_scalar(graphblas.monoid.plus["INT64"]).value == degrees_x @ degrees_y

    paired_benchmark(
        f"{pair_name}, nmi_max",
        lambda: compute_nmi_from_csr(x, y),
        "python-graphblas's product",
        compute_overlaps,
        predicate=has_expected_sum,
    )


@pytest.mark.parametrize("pair_name", PAIR_NAMES)
def test_measure_cosine_vs_sparse_dot_topn(paired_benchmark, pair_name):
    sparse_dot_topn = pytest.importorskip("sparse_dot_topn")
    x, y = get_named_pair(pair_name)
    column_count = compute_column_count(x, y)

    def build_normalized_matrix(indptr, indices):
        sizes = np.diff(indptr)
        weights = np.repeat(1 / np.sqrt(sizes, dtype=np.float32), sizes)
        return sparse.csr_matrix((weights, indices, indptr.astype(np.int32)), (len(sizes), column_count))

    def compute_mean_max_cosine(queries, candidates):
        max_cosines = sparse_dot_topn.sp_matmul_topn(queries, candidates.T.tocsr(), 1, n_threads=-1)
        return max_cosines.data.sum(dtype=float) / max_cosines.shape[0]

    def compute_reference():
        matrix_x, matrix_y = build_normalized_matrix(*x), build_normalized_matrix(*y)
        return (compute_mean_max_cosine(matrix_x, matrix_y) + compute_mean_max_cosine(matrix_y, matrix_x)) / 2

    paired_benchmark(
        f"{pair_name}, cosine",
        lambda: compare_csr(x, y).best_match("cosine"),
        "sparse_dot_topn",
        compute_reference,
        predicate=lambda actual, reference: abs(actual - reference) < 1e-4,
    )
