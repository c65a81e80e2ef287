"""Reads label vectors, which have one label per node, and rejects values that are implausible as labels."""

from __future__ import annotations

import re
import reprlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from enum import Enum
from numbers import Integral, Number
from typing import Any

import numpy as np

from .._kernels.core.id_types import Array, NodePositions
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.core.memory import check_limit, get_checked_length
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy, is_foreign_array, is_foreign_array_type
from .._kernels.ingest.string_table import StringArray
from .builders import assign_node_ids, build_from_labels
from .communities import MATRIX_HINT
from .dataframes import (
    convert_to_builtin_list,
    create_from_factorization,
    get_dtype_name,
    has_arrow_view_dtype,
    has_nested_arrow_dtype,
    has_nulls,
    is_column,
    is_default_index,
    read_native_column,
    read_string_index,
)
from .hints import add_hint
from .ids import convert_to_list, get_community_names, get_input_indices, has_type_attribute, take_ids

HIGH_CARDINALITY_RATIO = 0.9  # The ratio of distinct values to labeled nodes at which labels are implausible.
MIN_MEMBER_LIST_LENGTH = 5  # A shorter label vector can consist of distinct values by chance.
MAX_NON_INTEGER_LABEL_COUNT = 100  # Hierarchical labels such as 1.1, 1.2 and 2.1 are valid.
LABEL_SAMPLE_SIZE = 100

_FILE_LINE_PATTERN = re.compile(r".*\n|\d+([ \t,;]+\d+){2,}\s*")
_MODULE_PATH_PATTERN = re.compile(r"\d+(:\d+)+")
_MODULE_PATH_HINT = "Cover.from_module_paths(paths, level=1), or another level"
_FROM_LABELS_HINT = "or use Cover.from_labels if the values are labels"


def is_collection(value: Any) -> bool:
    """Return whether value is an iterable or an array, and is neither a string nor zero-dimensional."""
    if type(value) in (int, str):  # Callers test each label, so the most common types skip the attribute lookups.
        return False
    is_iterable = has_type_attribute(value, "__iter__") or is_foreign_array(value)
    return is_iterable and not isinstance(value, (str, bytes)) and getattr(value, "ndim", 1) != 0


def read_labels(
    labels: Any, ignored_labels: Collection[Any], workers: int, *, is_inferred: bool = False
) -> IncidenceMatrix:
    """Read one label per node. A label in ignored_labels denotes no community.

    is_inferred means that the user did not declare the values to be labels, so they must pass the plausibility checks.
    """
    if type(labels) not in (list, np.ndarray):
        labels = convert_to_numpy(labels)
    try:
        if type(labels) is list or (type(labels) is np.ndarray and labels.ndim):
            return _read_positional_labels(labels, ignored_labels, workers, is_inferred)
        if isinstance(labels, Mapping):
            values = list(labels.values())
            if is_inferred:
                values = _resolve_collection_values(labels, values)
            label_cover = _read_label_values(values, ignored_labels, workers, is_inferred)
            return assign_node_ids(label_cover, flatten_array(list(labels)), workers)
        if (
            isinstance(labels, Set)
            or not is_collection(labels)
            or has_type_attribute(labels, "columns")
            or has_type_attribute(labels, "tocsr")
        ):
            raise TypeError(
                f"labels must be a list, array, Series or dict with one label per node; got {reprlib.repr(labels)};"
                f" {MATRIX_HINT}"
            )
        if has_type_attribute(labels, "coords") and has_type_attribute(labels, "to_series") and labels.indexes:
            labels = _convert_xarray_to_series(labels)
        if has_type_attribute(labels, "iloc"):
            return _read_series(labels, ignored_labels, workers, is_inferred)
        if not is_column(labels):
            # The type of a pandas Categorical declares its values to be labels.
            is_inferred = is_inferred and not has_type_attribute(labels, "categories")
            return _read_positional_labels(labels, ignored_labels, workers, is_inferred)
        cover = _read_label_values(_convert_arrow_column(labels, is_inferred), ignored_labels, workers, is_inferred)
        return cover.replace_metadata(positions=NodePositions("position", cover.node_index_bound))
    except InputTypeError as error:
        raise add_hint(error) from None


def _read_positional_labels(
    labels: Any, ignored_labels: Collection[Any], workers: int, is_inferred: bool
) -> IncidenceMatrix:
    """Read a list or an array, in which the index of each label is its node ID."""
    if has_type_attribute(labels, "__len__"):
        get_checked_length(labels, "nodes")
    labels, image_shape = _convert_to_label_vector(labels)
    cover = _read_label_values(labels, ignored_labels, workers, is_inferred)
    if is_inferred:
        _check_no_member_list(cover, is_list=type(labels) is list)
    return cover.replace_metadata(positions=NodePositions("position", cover.node_index_bound, image_shape))


def _read_series(series: Any, ignored_labels: Collection[Any], workers: int, is_inferred: bool) -> IncidenceMatrix:
    """Read a pandas Series, whose index contains the node IDs."""
    values = series
    can_contain_collections = series.dtype == object or has_nested_arrow_dtype(series)
    if is_inferred and can_contain_collections and _find_collection_index(object_values := series.tolist()) is not None:
        values = _resolve_collection_values(series.index, object_values)
    cover = _read_label_values(values, ignored_labels, workers, is_inferred)
    row_count = len(series)
    if is_default_index(series.index):
        return cover.replace_metadata(positions=NodePositions("default index", row_count))
    if (ids := read_string_index(series.index)) is not None:
        cover = cover.replace_metadata(ids=ids)
    else:
        cover = assign_node_ids(cover, flatten_array(_convert_to_id_array(series.index)), workers)
    if cover.node_count < row_count:
        duplicate_id, _ = Counter(series.index.tolist()).most_common(1)[0]
        raise ValueError(
            f"the Series index must be unique; got the duplicate ID {reprlib.repr(duplicate_id)}. Pass"
            " series[~series.index.duplicated()] for a bootstrap sample, Cover.from_memberships(series) if nodes have"
            " multiple labels, or series.to_numpy() to align by position"
        )
    return cover.replace_metadata(positions=NodePositions("index", row_count))


def _convert_to_id_array(index: Any) -> Array | list[Any]:
    """Return the IDs of a pandas index. Its method to_numpy does not support every Arrow type."""
    ids: Array | list[Any] = index.tolist() if has_arrow_view_dtype(index) else index.to_numpy()
    return ids


def _read_label_values(
    values: Any, ignored_labels: Collection[Any], workers: int, is_inferred: bool
) -> IncidenceMatrix:
    """Build the cover in which node i has the i-th value as its label, regardless of any keys or index."""
    cover = build_from_labels(_flatten_labels(values), ignored_labels, workers)
    if is_inferred and isinstance(cover.community_names, (list, StringArray)) and cover.community_count:
        _check_label_plausibility(cover)
    return cover


def _convert_arrow_column(column: Any, is_inferred: bool) -> RaggedArray | Array | list[Any]:
    """Convert an Arrow or polars column without loss. np.asarray would round integers to floats if one is null."""
    if ragged := read_native_column(column):
        return ragged
    if not has_nulls(column) and get_dtype_name(column).startswith(("bool", "float", "double")):
        return np.asarray(column)
    values = convert_to_builtin_list(column)
    return _resolve_collection_values(range(len(values)), values) if is_inferred else values


def _convert_xarray_to_series(data_array: Any) -> Any:
    if data_array.ndim > 1:
        raise TypeError(
            f"a DataArray of labels with coordinates must be one-dimensional; got shape {data_array.shape}. Pass"
            " .to_series() to align by coordinates, or .to_numpy() to align by position"
        )
    return data_array.to_series()


def _convert_to_label_vector(labels: Any) -> tuple[Any, tuple[int, ...] | None]:
    """Return labels in one dimension, and their original shape if they are an image or None otherwise."""
    if getattr(labels, "ndim", 1) <= 1:
        return labels, None
    image = np.asanyarray(labels)
    check_limit(image.size, "nodes")
    return np.ravel(image), image.shape if np.squeeze(image).ndim > 1 else None


def _flatten_labels(values: Any) -> RaggedArray:
    if isinstance(values, RaggedArray):
        return values
    if type(values) is np.ndarray:
        return _flatten_numpy_labels(values)
    if has_type_attribute(values, "factorize") and not isinstance(values.dtype, np.dtype):
        return _flatten_extension_labels(values)
    if isinstance(values, range):
        return flatten_collections([values])
    if has_type_attribute(values, "iloc"):
        # The attribute lookups of np.asanyarray would cause pandas to build a hash table of the index.
        return _flatten_numpy_labels(values.to_numpy())
    if has_type_attribute(values, "__array__"):
        return _flatten_numpy_labels(np.asanyarray(values))
    return flatten_array(values if type(values) is list else list(values))


def _flatten_extension_labels(values: Any) -> RaggedArray:
    """Flatten values of a pandas extension dtype. Adding 1 maps the index -1 of a missing value to the label None."""
    array = getattr(values, "array", values)
    if has_type_attribute(array, "categories"):
        return create_from_factorization(array.codes.astype(np.int32) + 1, [None, *array.categories.tolist()])
    if has_type_attribute(values, "array") and (ragged := read_native_column(values)):
        return ragged
    if has_nested_arrow_dtype(values):
        return flatten_array(values.tolist())
    label_indices, distinct_labels = values.factorize()
    return create_from_factorization(label_indices + 1, [None, *distinct_labels.tolist()])


def _flatten_numpy_labels(values: Array) -> RaggedArray:
    if type(values) is not np.ndarray:  # MaskedArray.tolist() converts each masked value to None.
        return flatten_array(values.tolist())
    if values.dtype.kind == "b":
        return create_from_factorization(values.astype(np.int32), [False, True])
    if values.dtype.kind == "f":
        bit_patterns = (values.astype(np.float64) + 0.0).view(np.int64)  # Adding 0.0 normalizes -0.0 to 0.0.
        label_indices, distinct_bit_patterns = flatten_array(bit_patterns).factorize_values()
        return create_from_factorization(label_indices, np.asarray(distinct_bit_patterns).view(np.float64).tolist())
    return flatten_array(values)


def _get_label_sample(cover: IncidenceMatrix) -> list[Any]:
    return convert_to_list(take_ids(cover.community_names, get_input_indices(cover)[:LABEL_SAMPLE_SIZE]))


def _check_label_plausibility(cover: IncidenceMatrix) -> None:
    """Raise TypeError or ValueError if the labels of cover are collections, lines, paths, scores or unique objects.

    Such values are usually all distinct, so any two inputs would be read as singletons and would score 1.
    """
    all_labels = cover.community_names
    if isinstance(all_labels, list) and (collection_index := _find_collection_index(all_labels)) is not None:
        raise TypeError(
            "a cover must contain either labels or communities; got the collection"
            f" {reprlib.repr(all_labels[collection_index])} among the labels. Pass every"
            f" community as a list or set of its nodes (in igraph, vertices.indices), {_FROM_LABELS_HINT}"
        )

    label_sample, distinct_count = _get_label_sample(cover), cover.community_count
    first_label = label_sample[0]
    decoded_label = first_label.decode(errors="replace") if isinstance(first_label, bytes) else first_label
    if isinstance(decoded_label, str) and _FILE_LINE_PATTERN.fullmatch(decoded_label):
        raise TypeError(
            f"ambiguous input: the label {reprlib.repr(first_label)} has the format of a line of a file: read the"
            f" file with read_cover(path), {_FROM_LABELS_HINT}"
        )

    # In Infomap's output, a path ends with the rank of its node, so all paths are distinct.
    if distinct_count == cover.membership_count >= MIN_MEMBER_LIST_LENGTH and all(
        isinstance(label, str) and _MODULE_PATH_PATTERN.fullmatch(label) for label in label_sample
    ):
        raise ValueError(
            f"ambiguous input: {distinct_count:,} distinct labels such as {first_label!r} indicate module paths: use"
            f" {_MODULE_PATH_HINT}, {_FROM_LABELS_HINT}"
        )

    fractional_labels = [label for label in label_sample if isinstance(label, (float, np.floating)) and label % 1]
    if fractional_labels and (
        distinct_count > max(cover.membership_count / 2, 2) or distinct_count > MAX_NON_INTEGER_LABEL_COUNT
    ):
        raise ValueError(
            f"ambiguous input: {distinct_count:,} distinct floating-point labels such as {fractional_labels[0]}"
            f" indicate scores rather than labels: discretize them, for example with scores >= 0.5, {_FROM_LABELS_HINT}"
        )
    if not isinstance(decoded_label, (str, Number, np.generic)):
        _check_label_cardinality(cover, first_label, min_distinct_count=2)


def _check_label_cardinality(cover: IncidenceMatrix, example_label: Any, min_distinct_count: int) -> None:
    """Raise ValueError if the distinct labels reach both min_distinct_count and HIGH_CARDINALITY_RATIO."""
    if cover.community_count >= max(min_distinct_count, HIGH_CARDINALITY_RATIO * cover.membership_count):
        raise ValueError(
            f"ambiguous input: {cover.community_count:,} of {cover.membership_count:,} labels, such as"
            f" {reprlib.repr(example_label)}, are distinct, which is implausible for labels: wrap a single community in"
            f" a list, read a file with read_cover(path), {_FROM_LABELS_HINT}"
        )


def _check_no_member_list(cover: IncidenceMatrix, *, is_list: bool) -> None:
    """Raise ValueError if positional labels are probably the node IDs of a single community.

    A dict or Series requires no such check, because its keys identify the nodes.
    """
    if cover.community_count < HIGH_CARDINALITY_RATIO * cover.membership_count or not cover.community_count:
        return
    first_label = _get_label_sample(cover)[0]
    if isinstance(first_label, (str, bytes)):
        min_distinct_count = MIN_MEMBER_LIST_LENGTH if first_label.isalnum() else 2
        _check_label_cardinality(cover, first_label, min_distinct_count)
    elif is_list and cover.community_count == cover.node_index_bound >= MIN_MEMBER_LIST_LENGTH:
        labels = get_community_names(cover)
        if isinstance(labels, np.ndarray) and int(labels.max()) - int(labels.min()) > 2 * len(labels):
            raise ValueError(
                f"ambiguous input: {len(labels):,} distinct integers between {labels.min()} and {labels.max()} indicate"
                f" the node IDs of a single community: wrap the community in a list, {_FROM_LABELS_HINT}"
            )


def _resolve_collection_values(keys: Iterable[Any], values: list[Any]) -> list[Any]:
    """Return the label of each key, which is its value unless each value is the entire community of its key.

    Raise TypeError for any other collection in values, because its key could be a node ID or a community name.
    """
    collection_index = _find_collection_index(values)
    if collection_index is None:
        return values
    keys = list(keys)
    if (labels := _find_partition_labels(keys, values)) is not None:
        return labels
    key, value = keys[collection_index], values[collection_index]
    is_path_candidate = isinstance(value, tuple) and all(isinstance(item, Integral) for item in value)
    path_hint = f"for module paths, as from Infomap, use {_MODULE_PATH_HINT}; otherwise " if is_path_candidate else ""
    raise TypeError(
        "ambiguous input: a cover that is a dict or Series must map nodes to labels; got the item"
        f" {reprlib.repr(key)}: {reprlib.repr(value)}, which could be a node with its communities or a community with"
        f" its nodes: {path_hint}use Cover.from_memberships(d) if the keys are nodes, and Cover.from_communities(d) or"
        " list(d.values()) if the keys are communities"
    )


def _find_partition_labels(nodes: list[Any], communities: list[Any]) -> list[int] | None:
    """Return a label per node if communities[i] contains nodes[i] and any two are equal or disjoint, or else None.

    This is the format of networkx.LFR_benchmark_graph. For a subgraph, nodes is a subset of the members.
    """
    labels = []
    label_by_member: dict[Any, int] = {}
    label_by_member_set: dict[frozenset[Any], int] = {}
    label_by_object_id: dict[int, int] = {}  # Nodes usually share one set object, which is then hashed only once.
    for node, community in zip(nodes, communities, strict=True):
        if id(community) not in label_by_object_id:
            if not isinstance(community, (Set, list, tuple)):
                return None
            try:
                member_set = frozenset(community)
            except TypeError:
                return None
            if member_set not in label_by_member_set:
                if not label_by_member.keys().isdisjoint(member_set):
                    return None
                label_by_member_set[member_set] = len(label_by_member_set)
                label_by_member.update(dict.fromkeys(member_set, label_by_member_set[member_set]))
            label_by_object_id[id(community)] = label_by_member_set[member_set]
        labels.append(label_by_object_id[id(community)])
        if label_by_member.get(node) != labels[-1]:
            return None
    # With one key per community, each key could also be a representative member that names its community.
    has_representative_keys = len(label_by_member_set) == len(nodes) < len(label_by_member)
    return None if has_representative_keys else labels


def _find_collection_index(values: list[Any]) -> int | None:
    """Return the index of the first collection in values, or None."""
    # Filtering the distinct types first avoids a Python loop over values in the common case.
    collection_types = {
        value_type
        for value_type in set(map(type, values))
        if (hasattr(value_type, "__len__") or hasattr(value_type, "__iter__") or is_foreign_array_type(value_type))
        and not issubclass(value_type, (str, bytes, Enum))
    }
    if collection_types:
        for i, value in enumerate(values):
            if type(value) in collection_types and getattr(value, "ndim", None) != 0:
                return i
    return None
