"""Tests the adapters for pandas, polars, Arrow and xarray objects."""

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._adapters.dataframes import read_native_column, read_string_index
from tests.utils.assertions import convert_to_sorted_sets

WEIGHT_MATRIX = np.array([[0.7, 0.1], [0.7, 0.7], [0.2, 0.9]])


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


@pytest.fixture
def pa():
    return pytest.importorskip("pyarrow")


@pytest.fixture
def xarray():
    return pytest.importorskip("xarray")


@pytest.mark.parametrize("node_id", ["columns", "tocsr", "detach", "readline", "categories", "null_count", "coords"])
def test_cover_accepts_node_id_equal_to_duck_typed_attribute_name(pd, node_id):
    series = pd.Series([0, 0, 1], index=[node_id, "b", "c"])
    frame = pd.DataFrame([[1, 1, 0], [0, 0, 1]], columns=series.index)
    covers = [fo.Cover(series), fo.Cover.from_memberships(series)]
    if node_id != "columns":
        covers.append(fo.Cover.from_matrix(frame, nodes="columns"))
    expected = [[node_id, "b"], ["c"]]
    assert [list(cover) for cover in covers] == [expected] * len(covers)


def test_cover_rejects_series_of_lists_as_ambiguous(pd):
    with pytest.raises(TypeError, match="could be a node with its communities"):
        fo.Cover(pd.Series([[1], [1, 2]]))


@pytest.mark.usefixtures("pa")
@pytest.mark.parametrize("dtype", [object, "string[pyarrow]", "string[python]", "category"])
class TestStringSeries:
    @pytest.fixture
    def labels(self):
        rng = np.random.default_rng(0)
        return {f"cell é{k}": f"type {rng.integers(5)}" for k in range(600)}

    @pytest.fixture
    def full_series(self, pd, labels, dtype):
        return pd.Series(list(labels.values()), pd.Index(list(labels), dtype=dtype), dtype)

    def test_sliced_chunked_and_shuffled_series_align_by_index(self, pd, labels, full_series):
        chunked_series = pd.concat([full_series[400:], full_series[:90]])
        shuffled_series = full_series.sample(400, random_state=0)
        for series in (full_series, full_series[50:300], chunked_series, shuffled_series):
            assert convert_to_sorted_sets(fo.Cover(series)) == convert_to_sorted_sets(fo.Cover(series.to_dict()))
            comparison = fo.compare(full_series, series, universe="intersection")
            assert comparison.vi == 0
            assert set(comparison.node_agreement()["node"]) == set(series.index)
            assert fo.compare(full_series, labels, universe=series.index).nodes == len(series)

    def test_vi_rejects_duplicate_index(self, pd, full_series):
        series = pd.concat([full_series, full_series[:1]])
        with pytest.raises(ValueError, match="duplicate ID 'cell é0'"):
            fo.VI(series, series.copy())


def test_duplicate_index_error_suggests_valid_deduplication(pd):
    labels = pd.Series(np.arange(50) // 10)
    bootstrap_sample = labels.sample(50, replace=True, random_state=0)
    with pytest.raises((TypeError, ValueError)) as exc_info:
        fo.VI(labels, bootstrap_sample)
    assert "series[~series.index.duplicated()]" in str(exc_info.value)
    assert fo.VI(labels, bootstrap_sample[~bootstrap_sample.index.duplicated()], universe="intersection") == 0


@pytest.mark.parametrize(
    ("module_name", "constructor_name"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_from_memberships_requires_frame_of_node_and_community_columns(module_name, constructor_name):
    build_frame = getattr(pytest.importorskip(module_name), constructor_name)
    cover = fo.Cover.from_memberships(build_frame({"gene": ["a", "b", "b", "c"], "complex": [1, 1, 2, None]}))
    assert list(cover) == [["a", "b"], ["b"]]
    assert cover.nodes == ["a", "b", "c"]
    for columns in ({"a": [1, 0, 1], "b": [0, 1, 1]}, {"a": [5], "b": [6], "c": [7]}):
        with pytest.raises(TypeError, match="two columns"):
            fo.Cover.from_memberships(build_frame(columns))


@pytest.mark.parametrize("index", [["a", "a"], ["a", None]])
def test_from_matrix_rejects_duplicate_or_missing_index_value(pd, index):
    with pytest.raises(ValueError, match="unique and not missing; got 1 distinct"):
        fo.Cover.from_matrix(pd.DataFrame(np.eye(2), index), nodes="rows")


def test_from_matrix_applies_threshold_in_dtype_of_each_column(pd, pl, pa):
    float64_frame = pd.DataFrame(WEIGHT_MATRIX, columns=["a", "b"])
    float32_frame = float64_frame.astype("float32")
    for frame in (
        float64_frame.astype("Float32"),
        float64_frame.astype({"a": "float32"}),
        pl.from_pandas(float32_frame),
        pa.table(float32_frame),
    ):
        assert list(fo.Cover.from_matrix(frame, nodes="rows", threshold=0.7)) == [[0, 1], [1, 2]]


@pytest.mark.usefixtures("pa")
def test_cover_accepts_polars_int128_columns(pd, pl):
    boolean_frame = pd.DataFrame(WEIGHT_MATRIX, columns=["a", "b"]) >= 0.7
    int128_frame = pl.from_pandas(boolean_frame).cast(pl.Int128)
    assert list(fo.Cover.from_matrix(int128_frame, nodes="rows")) == [[0, 1], [1, 2]]
    assert convert_to_sorted_sets(fo.Cover(int128_frame["a"])) == [{0, 1}, {2}]


def test_from_matrix_converts_multiindex_to_tuple_ids(pd):
    index = pd.MultiIndex.from_tuples([("s", 1), ("s", 2), ("t", 1)])
    frame = pd.DataFrame(WEIGHT_MATRIX, index, columns=["a", "b"])
    assert fo.Cover.from_matrix(frame, nodes="rows", threshold=0.7)[1] == [("s", 2), ("t", 1)]


def test_cover_unwraps_arrow_scalar_labels(pa):
    cover = fo.Cover(list(pa.array(["a", None, "a", None, "b"])))
    assert list(cover) == [[0, 2], [4]]
    assert cover.names == ["a", "b"]
    assert len(cover.nodes) == 5


def test_cover_unwraps_arrow_scalar_members(pa):
    assert list(fo.Cover([list(pa.array([1, 2])), [2, 3, 4]])) == [[1, 2], [2, 3, 4]]
    with pytest.raises(ValueError, match="must not be a missing value; got None"):
        fo.Cover([list(pa.array([1, None])), [2, 3, 4]])


def test_from_memberships_unwraps_arrow_scalars(pa):
    assert list(fo.Cover.from_memberships({"n": list(pa.array([7, None]))})) == [["n"]]


@pytest.mark.usefixtures("pa")
def test_string_array_of_arrow_index_is_cached_across_views(pd):
    index = pd.Index(["a", "b", "c"], dtype="string[pyarrow]")
    assert read_string_index(index) is read_string_index(index.view())
    assert read_string_index(index).tolist() == list("abc")


def test_arrow_backed_strings_are_factorized_without_python_objects(pa, pl):
    assert read_native_column(pa.array(list("xabca"))[1:]).ids.tolist() == list("abc")
    assert read_native_column(pl.Series(["a", "a"])).ids.tolist() == ["a"]


@pytest.mark.parametrize(
    ("labels", "type_name"), [([], "string"), (["a", None], "string"), (["", ""], "string"), ([b"a", b"a"], "binary")]
)
def test_cover_has_one_node_per_arrow_array_entry(pa, labels, type_name):
    array = pa.array(labels, pa.type_for_alias(type_name))
    assert len(fo.Cover(array).nodes) == len(labels)


def test_xarray_labels_align_by_coordinates(xarray):
    labels = xarray.DataArray([0, 0, 1], {"cell": ["a", "b", "c"]})
    assert fo.VI(labels, labels[::-1]) == 0


def test_two_dimensional_xarray_is_accepted_only_as_matrix(xarray):
    matrix = xarray.DataArray([[1, 0], [1, 1]], {"cell": ["a", "b"], "kind": ["T", "B"]})
    cover = fo.Cover.from_matrix(matrix, nodes="rows")
    assert list(cover) == [["a", "b"], ["b"]]
    assert cover.names == ["T", "B"]
    with pytest.raises(TypeError, match="to_numpy"):
        fo.Cover.from_labels(matrix)


@pytest.mark.parametrize(("module_name", "constructor_name"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_from_matrix_keeps_column_names(module_name, constructor_name):
    frame = getattr(pytest.importorskip(module_name), constructor_name)({"a": [1, 0], "b": [0, 0], "c": [1, 1]})
    assert fo.Cover.from_matrix(frame, nodes="rows").names == ["a", "c"]
    assert list(fo.Cover.from_matrix(frame, nodes="columns")) == [["a", "c"], ["c"]]


def test_from_matrix_does_not_use_default_polars_column_names_as_node_ids(pl):
    assert fo.Cover.from_matrix(pl.DataFrame(np.eye(2)), nodes="columns").nodes == [0, 1]


def test_lazy_frame_error_suggests_collect(pl):
    frame = pl.LazyFrame({"a": [1, 0], "b": [1, 1]})
    with pytest.raises(TypeError, match=r"frame\.collect\(\)"):
        fo.Cover.from_matrix(frame, nodes="rows")
    assert list(fo.Cover.from_matrix(frame.collect(), nodes="rows")) == [[0], [0, 1]]


def test_column_count_error_suggests_column_selection(pd):
    frame = pd.DataFrame({"size": [2, 1, 2], "gene": ["a", "b", "c"], "complex": [5, 6, 5]})
    with pytest.raises(TypeError, match=r"frame\[\[nodes, communities\]\]"):
        fo.Cover.from_memberships(frame)
    assert list(fo.Cover.from_memberships(frame[["gene", "complex"]])) == [["a", "c"], ["b"]]


@pytest.mark.parametrize(("type_name", "ids"), [("string_view", ["a", "b", "c"]), ("binary_view", [b"a", b"b", b"c"])])
def test_pandas_index_of_arrow_view_type_is_accepted(pd, pa, type_name, ids):
    index = pd.Index(pd.arrays.ArrowExtensionArray(pa.array(ids, getattr(pa, type_name)())))
    series, matrix = pd.Series([0, 0, 1], index), np.array([[1, 0], [1, 0], [0, 1]])
    for cover in (
        fo.Cover(series),
        fo.Cover.from_memberships(series),
        fo.Cover.from_matrix(pd.DataFrame(matrix, index), nodes="rows"),
        fo.Cover.from_matrix(matrix, nodes="rows", ids=index),
        fo.Cover([index[:2], index[2:]]),
    ):
        assert list(cover) == [ids[:2], ids[2:]]
    assert fo.compare(series, series, universe=index[:2]).nodes == 2


def test_cover_rejects_duplicate_in_string_view_index(pd, pa):
    index = pd.Index(pd.arrays.ArrowExtensionArray(pa.array(["a", "a", "c"], pa.string_view())))
    with pytest.raises(ValueError, match="duplicate ID 'a'"):
        fo.Cover(pd.Series([0, 0, 1], index))


@pytest.mark.parametrize("list_type_name", ["list_", "large_list", "list_view"])
def test_arrow_list_series_error_suggests_explicit_constructors(pd, pa, list_type_name):
    series = pd.Series(pd.arrays.ArrowExtensionArray(pa.array([[5, 6], [6]], getattr(pa, list_type_name)(pa.int64()))))
    for read_series in (fo.Cover, fo.Cover.from_labels):
        with pytest.raises(TypeError, match="from_memberships"):
            read_series(series)
    assert list(fo.Cover.from_memberships(series)) == [[0], [0, 1]]
    assert list(fo.Cover.from_communities(series)) == [[5, 6], [6]]
