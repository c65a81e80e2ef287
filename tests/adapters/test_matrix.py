"""Tests the adapter for dense and sparse membership matrices."""

from fractions import Fraction

import numpy as np
import pytest

import fastonmi as fo

WEIGHT_MATRIX = np.array([[0.7, 0.1], [0.7, 0.7], [0.2, 0.9]])


@pytest.mark.parametrize("matrix_format", ["dense", "csr_array", "csc_matrix", "coo_array", "lil_array"])
def test_weight_matrix_requires_from_matrix_and_threshold_in_every_format(matrix_format):
    build_matrix = np.array if matrix_format == "dense" else getattr(pytest.importorskip("scipy.sparse"), matrix_format)
    weights = np.array([[0.9, 0.1], [0.5, 0.5], [0, 0.7], [0.2, 0]])
    assert list(fo.Cover.from_matrix(build_matrix(weights), nodes="rows", threshold=0.5)) == [[0, 1], [1, 2]]
    assert list(fo.Cover.from_matrix(build_matrix(weights.T > 0), nodes="columns")) == [[0, 1, 3], [0, 1, 2]]
    with pytest.raises(ValueError, match=r"got 0\.9.*threshold="):
        fo.Cover.from_matrix(build_matrix(weights), nodes="rows")
    with pytest.raises(TypeError, match="from_matrix"):
        fo.NMI_max(build_matrix(weights), [[0, 1, 2, 3], [3, 4, 5, 6], [7]])


def test_from_matrix_does_not_modify_sparse_input_with_explicit_zeros_and_duplicates():
    sparse = pytest.importorskip("scipy.sparse")
    matrix = sparse.csr_array(([0.3, 0.0, 0.3, 0.9], [2, 0, 2, 1], [0, 3, 4]), (2, 3))
    assert list(fo.Cover.from_matrix(matrix, nodes="columns", threshold=0.5)) == [[2], [1]]
    assert matrix.indices.tolist() == [2, 0, 2, 1]


def test_masked_array_error_suggests_filled():
    matrix = np.ma.masked_array([[1, 1], [0, 1]], mask=[[False, True], [False, False]])
    with pytest.raises(ValueError, match=r"masked.*F\.filled\(0\)"):
        fo.Cover.from_matrix(matrix, nodes="rows")
    assert list(fo.Cover.from_matrix(matrix.filled(0), nodes="rows")) == [[0], [1]]


def test_nan_error_suggests_zero():
    matrix = np.array([[1, np.nan], [0, 1]])
    with pytest.raises(ValueError, match=r"got 1 NaN entries\. Replace NaN with 0"):
        fo.Cover.from_matrix(matrix, nodes="rows")
    assert list(fo.Cover.from_matrix(np.nan_to_num(matrix), nodes="rows")) == [[0], [1]]


def test_ragged_row_error_suggests_from_communities():
    rows = [[0, 1, 2], [2, 3]]
    with pytest.raises(ValueError, match=r"one length.*Cover\.from_communities\(F\)"):
        fo.Cover.from_matrix(rows, nodes="rows")
    assert list(fo.Cover.from_communities(rows)) == rows


@pytest.mark.parametrize("dtype", ["complex128", "datetime64[s]"])
def test_from_matrix_rejects_dtype_other_than_real_numbers(dtype):
    with pytest.raises(TypeError, match="F must contain only numbers"):
        fo.Cover.from_matrix(np.eye(2, dtype=int).astype(dtype), nodes="rows")


def test_anndata_error_suggests_to_df_and_obsm():
    adata = pytest.importorskip("anndata").AnnData(WEIGHT_MATRIX, obsm={"topics": WEIGHT_MATRIX})
    adata.obs_names = ["a", "b", "c"]
    with pytest.raises(TypeError, match=r"adata\.to_df\(\).*adata\.obsm\[key\] with ids=adata\.obs_names"):
        fo.Cover.from_matrix(adata, nodes="rows", threshold=0.5)
    for matrix, ids in [(adata.to_df(), None), (adata.obsm["topics"], adata.obs_names)]:
        assert list(fo.Cover.from_matrix(matrix, nodes="rows", ids=ids, threshold=0.5)) == [["a", "b"], ["b", "c"]]


def test_from_matrix_rejects_nonbinary_value_without_threshold():
    with pytest.raises(ValueError, match=r"only 0 and 1.*got 2"):
        fo.Cover.from_matrix([[0, 1], [2, 0]], nodes="rows")


@pytest.mark.parametrize(
    ("dtype", "threshold"), [("f2", 1e-8), ("f4", 1e-50), ("f4", 0.7), ("f4", Fraction(1, 3)), ("f8", Fraction(7, 10))]
)
def test_from_matrix_does_not_round_threshold_to_zero(dtype, threshold):
    matrix = np.array([[0.7, 0], [0, 0.9], [0.8, 0.7]], dtype)
    assert list(fo.Cover.from_matrix(matrix, nodes="rows", threshold=threshold)) == [[0, 2], [1, 2]]


@pytest.mark.parametrize("threshold", ["0.5", np.nan])
def test_from_matrix_rejects_string_or_nan_threshold(threshold):
    with pytest.raises(TypeError, match="threshold must be"):
        fo.Cover.from_matrix(np.eye(2), nodes="rows", threshold=threshold)


def test_from_matrix_rejects_zero_threshold_for_nonnegative_matrix():
    relu_output = np.array([[0.0, 0.4], [1.3, 0.0], [0.2, 0.1]])
    with pytest.raises(ValueError, match=r"F >= threshold.*F > 0"):
        fo.Cover.from_matrix(relu_output, nodes="rows", threshold=0)
    assert list(fo.Cover.from_matrix(relu_output > 0, nodes="rows")) == [[1, 2], [0, 2]]


def test_from_matrix_rejects_zero_threshold_for_sparse_matrix():
    sparse = pytest.importorskip("scipy.sparse")
    with pytest.raises(ValueError, match="threshold must be positive for a sparse matrix"):
        fo.Cover.from_matrix(sparse.eye(2), nodes="rows", threshold=0)


def test_from_matrix_accepts_zero_threshold_for_empty_matrix():
    assert list(fo.Cover.from_matrix(np.zeros((2, 0)), nodes="rows", threshold=0)) == []


@pytest.mark.parametrize("ids", [[2, 0, 1], ["c", "a", "b"], [(0, 1), (1, 0), (1, 1)], np.array([10**12, 5, 6])])
def test_from_matrix_maps_node_axis_to_ids(ids):
    expected = [[ids[0], ids[1]], [ids[1], ids[2]]]
    for cover in (
        fo.Cover.from_matrix(WEIGHT_MATRIX, nodes="rows", ids=ids, threshold=0.5),
        fo.Cover.from_matrix(WEIGHT_MATRIX.T, nodes="columns", ids=iter(ids), threshold=0.5),
    ):
        assert list(cover) == expected
        assert fo.NMI_max(cover, list(map(set, expected))) == 1


def test_from_matrix_accepts_networkx_node_view_as_ids():
    graph = pytest.importorskip("networkx").path_graph("cab")
    assert fo.Cover.from_matrix(WEIGHT_MATRIX, nodes="rows", ids=graph.nodes, threshold=0.5)[0] == ["c", "a"]


@pytest.mark.parametrize(
    ("ids", "message"), [([1, 2], "3 rows of F; got 2 IDs"), ([1, 1, 2], "must be unique"), ({1, 2, 3}, "in the order")]
)
def test_from_matrix_rejects_invalid_ids(ids, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fo.Cover.from_matrix(WEIGHT_MATRIX, nodes="rows", ids=ids, threshold=0.5)
