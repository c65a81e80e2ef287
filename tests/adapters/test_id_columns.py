"""Tests that from_matrix rejects a column of IDs by its values and dtype, and accepts every column of weights."""

import numpy as np
import pytest

import fastonmi as fo

ID_GENERATORS = {
    "row indices": np.arange,
    "one-based": lambda count: np.arange(1, count + 1),
    "shuffled": lambda count: np.random.default_rng(0).permutation(count),
    "sparse": lambda count: np.random.default_rng(0).choice(10**6, count, replace=False),
    "negative": lambda count: -np.arange(2, count + 2),
    "digit strings": lambda count: np.arange(100, 100 + count).astype(str),
    "strings": lambda count: np.char.add("gene", np.arange(count).astype(str)),
}

WEIGHT_GENERATORS = {
    "probabilities": lambda rng, shape: rng.random(shape),
    "logits": lambda rng, shape: rng.normal(0, 3, shape),
    "rounded strengths": lambda rng, shape: np.maximum(rng.normal(1, 2, shape), 0).round(1),
    "small counts": lambda rng, shape: rng.poisson(1, shape),
    "large counts": lambda rng, shape: rng.poisson(rng.lognormal(3, 2, shape[1]), shape),
    "label counts": lambda rng, shape: rng.multinomial(100, rng.dirichlet(np.full(shape[1], 0.3), shape[0])),
    "ratings": lambda rng, shape: rng.integers(0, 6, shape),
}


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def generate_weights(row_count):
    return np.resize([[0.9, 0.1], [0.6, 0.7], [0.0, 0.8]], (row_count, 2))


def convert_to_communities(weights, ids):
    return [ids[column >= 0.5].tolist() for column in weights.T]


@pytest.mark.parametrize("generate_ids", ID_GENERATORS.values(), ids=ID_GENERATORS)
@pytest.mark.parametrize("row_count", [3, 10, 1000])
@pytest.mark.parametrize("column_index", [0, 2])
def test_id_column_error_suggests_set_index(pd, generate_ids, row_count, column_index):
    weights, ids = generate_weights(row_count), generate_ids(row_count)
    frame = pd.DataFrame(weights, columns=["a", "b"])
    frame.insert(column_index, "gene", ids)
    with pytest.raises((TypeError, ValueError), match=r"F\.set_index\('gene'\)"):
        fo.Cover.from_matrix(frame, nodes="rows", threshold=0.5)
    cover = fo.Cover.from_matrix(frame.set_index("gene"), nodes="rows", threshold=0.5)
    assert (list(cover), cover.names) == (convert_to_communities(weights, ids), ["a", "b"])


@pytest.mark.parametrize(("module_name", "constructor_name"), [("polars", "DataFrame"), ("pyarrow", "table")])
@pytest.mark.parametrize("id_type", ["sparse", "strings"])
def test_id_column_error_suggests_drop_and_ids(module_name, constructor_name, id_type):
    weights, ids = generate_weights(6), ID_GENERATORS[id_type](6)
    build_frame = getattr(pytest.importorskip(module_name), constructor_name)
    frame = build_frame({"a": weights[:, 0], "user_id": ids, "b": weights[:, 1]})
    with pytest.raises((TypeError, ValueError), match=r"F\.drop\(\['user_id'\]\) with ids=F\['user_id'\]"):
        fo.Cover.from_matrix(frame, nodes="rows", threshold=0.5)
    cover = fo.Cover.from_matrix(frame.drop(["user_id"]), nodes="rows", ids=frame["user_id"], threshold=0.5)
    assert (list(cover), cover.names) == (convert_to_communities(weights, ids), ["a", "b"])


def test_array_id_column_error_suggests_delete_and_ids():
    weights, ids = generate_weights(10), ID_GENERATORS["shuffled"](10)
    F = np.column_stack([ids, weights])
    with pytest.raises(ValueError, match=r"np\.delete\(F, 0, axis=1\) with ids=F\[:, 0\]\.astype\(int\)"):
        fo.Cover.from_matrix(F, nodes="rows", threshold=0.5)
    cover = fo.Cover.from_matrix(np.delete(F, 0, axis=1), nodes="rows", ids=F[:, 0].astype(int), threshold=0.5)
    assert list(cover) == convert_to_communities(weights, ids)


def test_array_id_row_error_suggests_delete_and_ids():
    weights, ids = generate_weights(10), ID_GENERATORS["shuffled"](10)
    F = np.vstack([weights.T, ids])
    with pytest.raises(ValueError, match=r"np\.delete\(F, 2, axis=0\) with ids=F\[2, :\]\.astype\(int\)"):
        fo.Cover.from_matrix(F, nodes="columns", threshold=0.5)
    cover = fo.Cover.from_matrix(np.delete(F, 2, axis=0), nodes="columns", ids=F[2, :].astype(int), threshold=0.5)
    assert list(cover) == convert_to_communities(weights, ids)


def test_id_column_error_suggests_comparison_for_weights(pd):
    frame = pd.DataFrame({"a": [3, 0, 2], "b": [0.1, 0.9, 0.7]})
    with pytest.raises(ValueError, match="If it contains weights, pass F >= threshold"):
        fo.Cover.from_matrix(frame, nodes="rows", threshold=0.5)
    assert list(fo.Cover.from_matrix(frame >= 0.5, nodes="rows")) == [[0, 2], [1, 2]]


@pytest.mark.parametrize("threshold", [None, 0.5])
@pytest.mark.parametrize("dtype", [bool, int, float])
@pytest.mark.parametrize("node_axis", ["rows", "columns"])
def test_from_matrix_rejects_reset_index_of_binary_frame(pd, threshold, dtype, node_axis):
    frame = pd.DataFrame(generate_weights(5) >= 0.5).astype(dtype).reset_index()
    with pytest.raises(ValueError, match="ID column; got the column 'index'"):
        fo.Cover.from_matrix(frame, nodes=node_axis, threshold=threshold)


@pytest.mark.parametrize(("id_type", "row_count"), [("row indices", 8), ("row indices", 1000), ("sparse", 100)])
def test_from_matrix_rejects_id_column_in_count_matrix(id_type, row_count):
    counts = np.random.default_rng(0).poisson(2, (row_count, 5))
    with pytest.raises(ValueError, match="ID column; got column 5"):
        fo.Cover.from_matrix(np.column_stack([counts, ID_GENERATORS[id_type](row_count)]), nodes="rows", threshold=2)


def test_from_matrix_rejects_duplicate_ids_in_long_table(pd):
    frame = pd.DataFrame({"node": [7, 7, 8, 8], "community": [0, 1, 0, 1], "weight": [0.9, 0.1, 0.3, 0.7]})
    with pytest.raises(ValueError, match="ID column; got the column 'node'"):
        fo.Cover.from_matrix(frame, nodes="rows", threshold=0.5)


def test_from_matrix_accepts_weight_column_with_name_of_id_column(pd):
    frame = pd.DataFrame({"id": [1, 0, 1], "node": [0.2, 0.9, 0.7]})
    assert fo.Cover.from_matrix(frame, nodes="rows", threshold=0.5).names == ["id", "node"]


@pytest.mark.parametrize("generate_matrix", WEIGHT_GENERATORS.values(), ids=WEIGHT_GENERATORS)
def test_from_matrix_accepts_random_weights(generate_matrix):
    rng = np.random.default_rng(0)
    for row_count in (2, 3, 5, 8, 20, 64, 300):
        for column_count in (2, 3, 10) * 10:
            matrix = generate_matrix(rng, (row_count, column_count))
            cover = fo.Cover.from_matrix(matrix, nodes="rows", threshold=0.5)
            assert sum(map(len, cover)) == np.count_nonzero(matrix >= 0.5)


@pytest.mark.parametrize("dtype", [float, bool])
def test_frame_id_row_error_suggests_ids(pd, dtype):
    weights, ids = generate_weights(10), ID_GENERATORS["shuffled"](10)
    frame = pd.DataFrame(weights >= 0.5, ids).astype(dtype).reset_index().T
    with pytest.raises(ValueError, match=r"node ID row; got row 0.*remove it from F and pass it as ids="):
        fo.Cover.from_matrix(frame, nodes="columns", threshold=0.5)
    cover = fo.Cover.from_matrix(frame.iloc[1:], nodes="columns", ids=frame.iloc[0], threshold=0.5)
    assert list(cover) == convert_to_communities(weights, ids)
