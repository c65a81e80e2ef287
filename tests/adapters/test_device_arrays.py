"""Tests that from_matrix validates and thresholds a matrix on its device, and transfers only the memberships."""

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._adapters import device_arrays
from tests.utils.devices import DEVICE_BACKENDS, get_converter, import_torch, record_transfers

WEIGHTS = np.random.default_rng(0).random((500, 40), np.float32)
SPARSE_WEIGHTS = np.where(WEIGHTS > 0.5, WEIGHTS, 0)
THRESHOLD = 0.95


@pytest.fixture(params=DEVICE_BACKENDS)
def converter(request):
    convert = get_converter(request.param)
    if request.param == "jax" and convert([0]).device.platform == "cpu":
        pytest.skip("requires JAX with an accelerator")
    return convert


def convert_to_communities(member_mask):
    return [np.flatnonzero(column).tolist() for column in member_mask.T if column.any()]


def assert_only_memberships_transferred(byte_counts, padding_factor=1):
    membership_byte_count = 4 * np.count_nonzero(WEIGHTS >= THRESHOLD)
    indptr_byte_count = 8 * (WEIGHTS.shape[1] + 1)
    assert membership_byte_count <= sum(byte_counts) <= padding_factor * membership_byte_count + indptr_byte_count


@pytest.mark.parametrize("node_axis", ["rows", "columns"])
@pytest.mark.parametrize("scale", [1, 4])
def test_from_matrix_transfers_only_memberships(converter, monkeypatch, node_axis, scale):
    matrix = converter(scale * (WEIGHTS if node_axis == "rows" else WEIGHTS.T))
    byte_counts = record_transfers(monkeypatch)
    cover = fo.Cover.from_matrix(matrix, nodes=node_axis, threshold=scale * THRESHOLD)
    assert list(cover) == convert_to_communities(WEIGHTS >= THRESHOLD)
    assert_only_memberships_transferred(byte_counts, padding_factor=2 if "jax" in type(matrix).__module__ else 1)


@pytest.mark.parametrize("max_block_entry_count", [1, 70, 2**28])
def test_from_matrix_is_independent_of_block_size(converter, monkeypatch, max_block_entry_count):
    monkeypatch.setattr(device_arrays, "MAX_BLOCK_ENTRY_COUNT", max_block_entry_count)
    member_mask = (WEIGHTS[:30, :7] > 0.8) & np.array([0, 1, 0, 0, 1, 1, 0], bool)
    cover = fo.Cover.from_matrix(converter(member_mask), nodes="rows")
    assert (list(cover), cover.names, cover.nodes) == (convert_to_communities(member_mask), [1, 4, 5], list(range(30)))


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u4", "i8", "f4", "f8"])
@pytest.mark.parametrize("threshold", [None, 1e-60, 0.5, 1, 257, 1e60])
def test_from_matrix_applies_threshold_to_each_dtype(converter, dtype, threshold):
    member_mask = WEIGHTS[:30, :7] > 0.8
    cover = fo.Cover.from_matrix(converter(member_mask.astype(dtype)), nodes="rows", threshold=threshold)
    assert list(cover) == (convert_to_communities(member_mask) if threshold is None or threshold <= 1 else [])


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (3, 2)])
def test_from_matrix_accepts_matrix_without_memberships(converter, shape):
    cover = fo.Cover.from_matrix(converter(np.zeros(shape)), nodes="rows", threshold=0.5)
    assert (list(cover), len(cover.nodes)) == ([], shape[0])


@pytest.mark.parametrize(
    ("invalid_weight", "threshold", "message"), [(np.nan, 0.5, "got 1 NaN entries"), (0.25, None, "got 0.25")]
)
def test_from_matrix_validates_on_device(converter, monkeypatch, invalid_weight, threshold, message):
    weights = WEIGHTS.round()
    weights[-1, -1] = invalid_weight
    matrix, byte_counts = converter(weights), record_transfers(monkeypatch)
    with pytest.raises(ValueError, match=message):
        fo.Cover.from_matrix(matrix, nodes="rows", threshold=threshold)
    assert sum(byte_counts) <= weights.itemsize


def test_from_matrix_rejects_zero_threshold_on_device(converter):
    with pytest.raises(ValueError, match="every node to every community"):
        fo.Cover.from_matrix(converter(SPARSE_WEIGHTS), nodes="rows", threshold=0)


def test_from_matrix_rejects_id_column_on_device(converter):
    with pytest.raises(ValueError, match="node ID column; got column 40"):
        fo.Cover.from_matrix(converter(np.column_stack([WEIGHTS, np.arange(500)])), nodes="rows", threshold=0.5)


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("device_name", ["cpu", "cuda"])
@pytest.mark.parametrize("method_name", ["to_sparse", "to_sparse_csr", "to_sparse_csc"])
@pytest.mark.parametrize("node_axis", ["rows", "columns"])
def test_from_matrix_accepts_sparse_tensor(monkeypatch, device_name, method_name, node_axis):
    weights = SPARSE_WEIGHTS if node_axis == "rows" else SPARSE_WEIGHTS.T
    tensor = getattr(import_torch(device_name).tensor(weights, device=device_name), method_name)()
    byte_counts = record_transfers(monkeypatch)
    cover = fo.Cover.from_matrix(tensor, nodes=node_axis, threshold=THRESHOLD)
    assert list(cover) == convert_to_communities(WEIGHTS >= THRESHOLD)
    if device_name == "cuda":
        assert_only_memberships_transferred(byte_counts)


@pytest.mark.parametrize("format_name", ["csr", "csc", "coo"])
@pytest.mark.parametrize("node_axis", ["rows", "columns"])
@pytest.mark.parametrize("is_binary", [False, True])
def test_from_matrix_accepts_cupy_sparse_matrix(monkeypatch, format_name, node_axis, is_binary):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    weights = WEIGHTS >= THRESHOLD if is_binary else SPARSE_WEIGHTS
    host_matrix = pytest.importorskip("scipy.sparse").coo_matrix(weights if node_axis == "rows" else weights.T)
    matrix = getattr(sparse, f"{format_name}_matrix")(host_matrix.asformat(format_name))
    expected_data, byte_counts = matrix.data.copy(), record_transfers(monkeypatch)
    cover = fo.Cover.from_matrix(matrix, nodes=node_axis, threshold=None if is_binary else THRESHOLD)
    assert list(cover) == convert_to_communities(WEIGHTS >= THRESHOLD)
    assert_only_memberships_transferred(byte_counts)
    assert cupy.array_equal(matrix.data, expected_data)


@pytest.mark.parametrize(("node_axis", "expected"), [("columns", [[2], [1]]), ("rows", [[1], [0]])])
def test_from_matrix_sums_cupy_duplicates_without_modifying_input(node_axis, expected):
    cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
    matrix = sparse.csr_matrix(tuple(map(cupy.asarray, ([0.3, 0.0, 0.3, 0.9], [2, 0, 2, 1], [0, 3, 4]))), (2, 3))
    assert list(fo.Cover.from_matrix(matrix, nodes=node_axis, threshold=0.5)) == expected
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([2, 0, 2, 1], [0.3, 0.0, 0.3, 0.9])
