"""Reads dense and sparse membership matrices from arrays on any device and from DataFrames."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from .._kernels.core.id_types import Array, NodePositions
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.core.memory import check_limit
from .._kernels.ingest.dense_matrix import read_dense_matrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import flatten_array, flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy, is_foreign_array, is_torch_tensor
from .builders import build_from_ragged, find_missing_indices, unwrap_scalar_ids
from .dataframes import convert_to_numeric_array, get_column_names, get_columns, is_default_index
from .device_arrays import (
    get_namespace,
    is_device_array,
    select_device,
    transfer_dense_memberships,
    transfer_sparse_memberships,
)
from .hints import add_hint
from .id_columns import find_array_id_column, find_id_column, get_sample_slice
from .ids import has_type_attribute
from .threshold import (
    POSITIVE_WEIGHTS_HINT,
    compute_member_mask,
    convert_to_real_array,
    has_mixed_precision,
    has_rounded_threshold,
    normalize_threshold,
    round_threshold,
)


def read_matrix(matrix: Any, node_axis: str, ids: Any, threshold: Any, workers: int) -> IncidenceMatrix:
    """Read the parameter F of Cover.from_matrix. node_axis is "rows" or "columns"."""
    threshold, has_node_rows = normalize_threshold(threshold), node_axis == "rows"
    if type(matrix) is np.ndarray:
        cover = _read_dense_array(matrix, threshold, has_node_rows, workers)
    else:
        _check_matrix_type(matrix)
        is_xarray = has_type_attribute(matrix, "to_pandas") and has_type_attribute(matrix, "coords")
        if is_xarray and matrix.ndim == 2:
            matrix = matrix.to_pandas()
        if has_type_attribute(matrix, "columns"):
            cover = _read_frame(matrix, threshold, has_node_rows, workers)
            node_labels, community_names = _get_axis_labels(matrix, has_node_rows)
            cover = cover.replace_metadata(community_names=community_names)
            if ids is None and node_labels is not None:
                positions = NodePositions("index", cover.node_count)
                return _assign_axis_ids(cover, node_labels, node_axis).replace_metadata(positions=positions)
        else:
            with select_device(matrix):
                cover = _read_unlabeled_matrix(matrix, threshold, has_node_rows, workers)
    if ids is None:
        return cover.replace_metadata(positions=NodePositions("matrix", cover.node_count))
    return _assign_axis_ids(cover, ids, node_axis)


def _check_matrix_type(matrix: Any) -> None:
    if isinstance(matrix, np.ndarray) and np.ma.is_masked(matrix):
        masked_count = np.count_nonzero(np.ma.getmaskarray(matrix))
        raise ValueError(
            f"F must not contain masked values; got {masked_count:,} masked entries."
            " Pass F.filled(0) if they denote no membership"
        )
    if has_type_attribute(matrix, "obs_names"):
        raise TypeError(
            f"F must be a single matrix; got {type(matrix).__name__}, which can contain several. Pass adata.to_df() for"
            " adata.X, or adata.obsm[key] with ids=adata.obs_names"
        )


def _get_axis_labels(frame: Any, has_node_rows: bool) -> tuple[Any, list[Any] | None]:
    """Return the node IDs and the community names of a DataFrame. Each is None if its axis has no labels."""
    if has_type_attribute(frame, "iloc"):
        node_labels, community_labels = frame.axes if has_node_rows else reversed(frame.axes)
        return None if is_default_index(node_labels) else node_labels, community_labels.tolist()
    column_names = list(get_column_names(frame))
    if has_node_rows:
        return None, column_names
    has_polars_default_names = all(name == f"column_{i}" for i, name in enumerate(column_names))
    return None if has_polars_default_names else column_names, None


def _assign_axis_ids(cover: IncidenceMatrix, ids: Any, node_axis: str) -> IncidenceMatrix:
    ids = convert_to_numpy(ids)
    if isinstance(ids, (str, bytes, set, frozenset, dict)) or not np.iterable(ids):
        raise TypeError(
            f"ids must be a sequence of node IDs in the order of the {node_axis} of F; got {reprlib.repr(ids)}"
        )
    if isinstance(ids, Mapping):  # The NodeView of a NetworkX graph is a Mapping.
        ids = ids.keys()
    try:
        ragged = unwrap_scalar_ids(flatten_collections([ids]), "node ID")
    except InputTypeError as error:
        raise add_hint(error) from None
    if ragged.size != cover.node_count:
        raise ValueError(
            f"ids must have one entry for each of the {cover.node_count:,} {node_axis} of F; got {ragged.size:,} IDs"
        )
    _, distinct_ids = ragged.factorize_values()
    missing_indices = find_missing_indices(distinct_ids) if isinstance(distinct_ids, list) else []
    if len(distinct_ids) < ragged.size or missing_indices:
        raise ValueError(
            f"the node IDs of the {node_axis} of F must be unique and not missing; got"
            f" {len(distinct_ids) - len(missing_indices):,} distinct non-missing IDs for {ragged.size:,} {node_axis}"
        )
    return cover.replace_metadata(ids=distinct_ids)


def _read_frame(frame: Any, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    dtypes = set(frame.dtypes) if has_type_attribute(frame, "iloc") else set()
    if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "biuf":
        matrix, matrix_threshold = frame.to_numpy(), threshold
        if (column_index := find_array_id_column(matrix)) is not None:
            _raise_frame_id_column_error(frame, column_index, matrix[:, column_index], has_node_rows)
        if not has_node_rows:
            _check_no_frame_id_row(matrix.T)
    else:
        # The columns are converted separately, because a common dtype would change the precision of some of them.
        columns = [convert_to_numeric_array(column) for _, column in get_columns(frame)]
        _check_no_frame_id_column(frame, columns, has_node_rows)
        column_masks = [
            compute_member_mask(column, threshold, f"column {name!r} of F")
            for name, column in zip(get_column_names(frame), columns, strict=True)
        ]
        if columns and not has_node_rows:
            _check_no_frame_id_row(np.array(columns[get_sample_slice(len(columns))], np.float64))
        matrix, matrix_threshold = np.array(column_masks, bool).reshape(len(columns), len(frame)).T, None
    _get_checked_counts(matrix, has_node_rows)
    cover = _read_host_array(matrix, matrix_threshold, has_node_rows, workers)
    _check_threshold_excludes_entry(cover, threshold, matrix.size)
    return cover


def _check_no_frame_id_row(transposed_frame: Array) -> None:
    if (row_index := find_array_id_column(transposed_frame)) is not None:
        hint = "If it contains IDs, remove it from F and pass it as ids="
        _raise_id_vector_error(f"a node ID row; got row {row_index}", transposed_frame[:, row_index], hint)


def _check_no_frame_id_column(frame: Any, columns: list[Array], has_node_rows: bool) -> None:
    """Raise TypeError if one of the columns of frame is not numeric, or ValueError if it contains numeric IDs."""
    sample_slice = get_sample_slice(len(frame))
    samples = [
        column[sample_slice]
        if column.dtype.kind in "biuf"
        else convert_to_real_array(
            column[sample_slice], f"column {name!r} of F", f". {_get_id_column_hint(frame, name, has_node_rows)}"
        )
        for name, column in zip(get_column_names(frame), columns, strict=True)
    ]
    if len(columns) > 1:
        has_id_dtype = np.array([column.dtype.kind not in "bf" for column in columns])
        has_id_dtype &= not has_id_dtype.all()
        if (column_index := find_id_column(np.column_stack(samples), has_id_dtype)) is not None:
            _raise_frame_id_column_error(frame, column_index, columns[column_index], has_node_rows)


def _get_id_column_hint(frame: Any, column_name: Any, has_node_rows: bool) -> str:
    column_name = column_name.item() if isinstance(column_name, np.generic) else column_name
    if has_type_attribute(frame, "iloc"):
        return f"If it contains IDs, pass F.set_index({column_name!r})"
    ids_argument = f" with ids=F[{column_name!r}]" if has_node_rows else ""
    return f"If it contains IDs, pass F.drop([{column_name!r}]){ids_argument}"


def _raise_frame_id_column_error(frame: Any, column_index: int, values: Array, has_node_rows: bool) -> NoReturn:
    column_name = list(get_column_names(frame))[column_index]
    description = f"a {'node' if has_node_rows else 'community'} ID column; got the column {column_name!r}"
    _raise_id_vector_error(description, values, _get_id_column_hint(frame, column_name, has_node_rows))


def _check_no_id_vector(matrix: Any, has_node_rows: bool) -> None:
    """Raise ValueError if the vector of one community in a dense matrix contains node IDs."""
    matrix_by_node = matrix if has_node_rows else matrix.T
    if (index := find_array_id_column(matrix_by_node)) is not None:
        vector_name, subscript = ("column", f":, {index}") if has_node_rows else ("row", f"{index}, :")
        _raise_id_vector_error(
            f"a node ID {vector_name}; got {vector_name} {index}",
            convert_to_numpy(matrix_by_node[:2, index]),
            f"If it contains IDs, pass np.delete(F, {index}, axis={int(has_node_rows)}) with"
            f" ids=F[{subscript}].astype(int)",
        )


def _raise_id_vector_error(description: str, values: Array, hint: str) -> NoReturn:
    raise ValueError(
        f"F must not contain {description}, whose integers ({values[0]}, {values[1]}, ...) differ from the"
        f" other weights in dtype or range. {hint}. If it contains weights, pass F >= threshold"
    )


def _read_unlabeled_matrix(matrix: Any, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    if isinstance(matrix, (list, tuple)):
        matrix = _stack_rows(matrix, threshold)
    if is_torch_tensor(matrix):
        matrix = matrix.detach()
        if "sparse" in str(matrix.layout) and not matrix.dense_dim():
            return _read_sparse_tensor(matrix, threshold, has_node_rows, workers)
        matrix = matrix.to_dense()
    if has_type_attribute(matrix, "tocsr"):
        return _read_sparse_matrix(matrix, threshold, has_node_rows, workers)
    if has_type_attribute(matrix, "factorize"):  # A pandas object with one dimension may not convert to NumPy.
        _get_checked_counts(matrix, has_node_rows)
    if not is_device_array(matrix) or 0 in matrix.shape:
        if is_foreign_array(matrix):  # to_numpy converts bfloat16 to float32, so threshold is rounded before.
            threshold = round_threshold(threshold, getattr(matrix, "dtype", None))
        matrix = np.asarray(convert_to_numpy(matrix))
    return _read_dense_array(matrix, threshold, has_node_rows, workers)


def _stack_rows(rows: Any, threshold: float | None) -> Any:
    """Convert a sequence of rows to an array that preserves the precision of each weight if it affects the cover."""
    if rows and is_foreign_array(rows[0]) and (xp := get_namespace(rows[0])):
        row_formats = {
            (type(row), *(str(getattr(row, name, None)) for name in ("dtype", "device", "shape"))) for row in rows
        }
        if len(row_formats) == 1:
            return xp.stack(list(rows))
    rows = list(map(convert_to_numpy, rows))
    row_lengths = {len(row) if isinstance(row, (list, tuple)) else np.size(row) for row in rows}
    if len(row_lengths) <= 1:  # NumPy 1.23 only warns about rows of different lengths.
        with suppress(TypeError, ValueError):
            return _stack_host_rows(rows, threshold)
    raise ValueError(
        f"the rows of F must be sequences of numbers of one length; got {reprlib.repr(rows)}. If each row lists the"
        " members of a community, use Cover.from_communities(F)"
    )


def _stack_host_rows(rows: Sequence[Any], threshold: float | None) -> Array:
    """Return rows as one array, which has dtype object if the precision of each weight affects the threshold."""
    with suppress(TypeError, ValueError, RuntimeError):  # Inspecting the type of each weight would double the time.
        matrix = np.asarray(rows)
        if matrix.dtype != object and not (matrix.dtype.kind == "f" and has_rounded_threshold(matrix, threshold)):
            return matrix
    weight_types: set[type] = set()
    for row in rows:
        if isinstance(row, (list, tuple)):
            weight_types.update(map(type, row))
        else:
            weight_types.add(np.asarray(row).dtype.type)
    if has_mixed_precision(weight_types):
        return np.stack([np.fromiter(row, object) for row in rows])
    return np.asarray(rows)


def _get_checked_counts(matrix: Any, has_node_rows: bool) -> tuple[int, int]:
    """Return the node count and the community count of matrix, which must be two-dimensional and within the limits."""
    if matrix.ndim != 2:
        raise ValueError(f"F must be two-dimensional; got shape {tuple(matrix.shape)}")
    node_count, community_count = matrix.shape if has_node_rows else reversed(matrix.shape)
    check_limit(community_count, "communities")
    check_limit(node_count, "nodes")
    return node_count, community_count


def _read_dense_array(matrix: Any, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    """Read a NumPy array or a nonempty device array."""
    node_count, community_count = _get_checked_counts(matrix, has_node_rows)
    if isinstance(matrix, np.ndarray):
        _check_no_id_vector(convert_to_real_array(matrix, "F"), has_node_rows)
        cover = _read_host_array(matrix, threshold, has_node_rows, workers)
    else:
        _check_no_id_vector(matrix, has_node_rows)
        member_mask = compute_member_mask(matrix, threshold, "F")
        indptr, member_blocks = transfer_dense_memberships(member_mask.T if has_node_rows else member_mask)
        cover = _build_matrix_cover(indptr, member_blocks, node_count, workers)
    _check_threshold_excludes_entry(cover, threshold, node_count * community_count)
    return cover


def _check_threshold_excludes_entry(cover: IncidenceMatrix, threshold: float | None, entry_count: int) -> None:
    if threshold is not None and threshold <= 0 < cover.membership_count == entry_count:
        raise ValueError(
            f"threshold={threshold} assigns every node to every community, because the test is F >= threshold: pass a"
            f" higher threshold. {POSITIVE_WEIGHTS_HINT}, or F > 0 without threshold"
        )


def _read_host_array(matrix: Array, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    if matrix.flags.f_contiguous and not matrix.flags.c_contiguous:
        matrix, has_node_rows = matrix.T, not has_node_rows
    dtype = matrix.dtype
    is_kernel_dtype = dtype.char in "fd" or (threshold is None and dtype.kind in "biu" and dtype.itemsize != 2)
    if is_kernel_dtype and dtype.isnative and matrix.flags.c_contiguous and matrix.flags.aligned:
        if (cover := read_dense_matrix(matrix, round_threshold(threshold, dtype), has_node_rows, workers)) is not None:
            return cover
    # Fall back to NumPy, which either raises an error for an invalid entry or yields a mask that the kernel supports.
    member_mask = np.not_equal(compute_member_mask(matrix, threshold, "F"), 0, order="C")
    return _read_host_array(member_mask, None, has_node_rows, workers)


def _read_sparse_matrix(matrix: Any, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    """Read a sparse matrix of SciPy or CuPy."""
    node_count, _ = _get_checked_counts(matrix, has_node_rows)
    csr_matrix = (matrix.T if has_node_rows else matrix).tocsr()
    if not csr_matrix.has_canonical_format:
        csr_matrix = csr_matrix.copy()  # sum_duplicates would modify the input.
        csr_matrix.sum_duplicates()
    return _read_weighted_csr(csr_matrix.indptr, csr_matrix.indices, csr_matrix.data, node_count, threshold, workers)


def _read_sparse_tensor(tensor: Any, threshold: float | None, has_node_rows: bool, workers: int) -> IncidenceMatrix:
    node_count, community_count = _get_checked_counts(tensor, has_node_rows)
    coo_tensor = (tensor.to_sparse().t() if has_node_rows else tensor.to_sparse()).coalesce()
    community_indices, members = coo_tensor.indices()
    torch = get_namespace(tensor)
    indptr = torch.searchsorted(community_indices.contiguous(), torch.arange(community_count + 1, device=tensor.device))
    return _read_weighted_csr(indptr, members, coo_tensor.values(), node_count, threshold, workers)


def _read_weighted_csr(
    indptr: Any, members: Any, weights: Any, node_count: int, threshold: float | None, workers: int
) -> IncidenceMatrix:
    """Read CSR arrays on any device, with one row per community."""
    if threshold is not None and threshold <= 0:
        raise ValueError(
            "threshold must be positive for a sparse matrix, because F >= threshold would select every zero entry; got"
            f" {threshold}. {POSITIVE_WEIGHTS_HINT}"
        )
    member_mask = compute_member_mask(weights, threshold, "F")
    if isinstance(member_mask, np.ndarray):
        indptr, members = convert_to_numpy(indptr), convert_to_numpy(members)
    indptr, members = transfer_sparse_memberships(indptr, members, member_mask)
    return _build_matrix_cover(indptr, [members], node_count, workers)


def _build_matrix_cover(indptr: Array, member_blocks: list[Array], node_count: int, workers: int) -> IncidenceMatrix:
    """Build a cover on the nodes 0 to node_count - 1. Unlike build_from_csr, this copies the blocks only once."""
    members = np.concatenate([*member_blocks, np.arange(node_count, dtype=np.int32)])
    ragged = flatten_array(members, np.append(indptr, len(members)))
    return build_from_ragged(ragged, workers, last_row_lists_nodes=True)
