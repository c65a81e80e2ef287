"""Flattens nested Python collections and arrays to a contiguous array of integers with row offsets."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_SIZE
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint64_t

from ..core.memory cimport MAX_COUNT, check_limit, get_buffer_address, get_checked_length, convert_to_array
from .factorize cimport ID_BATCH_SIZE, factorize_integers, factorize_objects, factorize_strings

from collections.abc import Mapping
from itertools import islice

import numpy as np

from .errors import InvalidCommunityError
from .foreign_arrays import is_foreign_array_type, convert_to_numpy, unwrap_arrow_array

cdef object NDARRAY = np.ndarray, INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)
cdef tuple INTEGER_TYPES = (int, np.integer)
cdef object TIMEDELTA = np.timedelta64  # This subclass of np.integer does not represent an integer.


@cython.final
cdef class RaggedArray(Arena):
    """Rows of unvalidated integers. They are the IDs of the input if ids is None, and indices into ids otherwise.

    If ids is a list or a StringArray, types is the set of the types of its items.
    """

    cdef int factorize_values_inplace(self) except -1:
        """Store the unique integer values in ids, and replace each value with its index in ids."""
        cdef Arena scratch = Arena()
        cdef int32_t* indices = <int32_t*>self.allocate(self.size * sizeof(int32_t))
        cdef int64_t* unique_keys = <int64_t*>scratch.allocate(self.size * sizeof(int64_t))
        cdef int64_t* keys = <int64_t*>self.values
        cdef Py_ssize_t k, unique_count
        if not self.is_int64:
            keys = <int64_t*>scratch.allocate(self.size * sizeof(int64_t))
            for k in range(self.size):
                keys[k] = (<const int32_t*>self.values)[k]
        unique_count = factorize_integers(keys, self.size, indices, unique_keys)
        self.ids = convert_to_array(unique_keys, unique_count, np.int64)
        self.values, self.is_int64 = indices, False
        return 0

    cdef int set_objects(self, list rows, Py_ssize_t size) except -1:
        """Set the values from rows of arbitrary objects, whose total length is size."""
        cdef int64_t* buffer = <int64_t*>self.allocate(size * sizeof(int64_t))
        self.size, self.values = size, buffer
        self.is_int64 = convert_integers(iter_batches(rows, self), size, buffer)
        if self.is_int64:
            return 0
        self.ids = factorize_strings(iter_batches(rows, self), size, <int32_t*>buffer)
        self.types = {str}
        if self.ids is None:
            self.types = set()
            self.ids = factorize_objects(iter_batches(rows, self), size, <int32_t*>buffer, self.types)
        return 0

    cdef int set_array(self, array) except -1:
        """Set the values from a 1-D array. An aligned, contiguous int32 or int64 array is not copied."""
        get_checked_length(array, "memberships")
        dtype_kind = array.dtype.kind
        self.size = len(array)
        self.is_int64 = array.itemsize > (4 if dtype_kind == "i" else 2)
        if (
            dtype_kind not in "iu"
            or not self.size
            or (dtype_kind == "u" and self.is_int64 and int(array.max()) >> 63)
        ):
            return self.set_objects([convert_to_builtin_list(array)], self.size)
        array = np.ascontiguousarray(array, INT64 if self.is_int64 else INT32)
        if <size_t>get_buffer_address(array) % array.itemsize:
            array = array.copy()
        self.values = get_buffer_address(array)
        self.blocks.append(array)
        return 0

    def factorize_values(self):
        """Return the index of each value among the unique IDs, and the unique IDs."""
        if self.ids is None:
            self.factorize_values_inplace()
        return self.get_values(), self.ids

    def set_ids(self, ids not None):
        """Interpret the values as indices into ids, which is a list or a StringArray."""
        self.types = set(map(type, ids)) if type(ids) is list else {str}
        self.ids = ids

    def get_values(self):
        return convert_to_array(self.values, self.size, INT64 if self.is_int64 else INT32)

    def has_equal_row_lengths(self):
        cdef Py_ssize_t k
        for k in range(self.row_count):
            if self.indptr[k + 1] - self.indptr[k] != self.indptr[1]:
                return False
        return True

    def get_sizes(self):
        return np.diff(convert_to_array(self.indptr, self.row_count + 1, np.int32))


cdef list convert_to_builtin_list(array):
    if array.dtype.kind in "mM" and np.datetime_data(array.dtype)[0] in ("ns", "ps", "fs", "as"):
        # For these units, tolist returns integers, which compare unequal to the same time in any other unit.
        microsecond_array = array.astype(f"{array.dtype.kind}8[us]")
        if not np.array_equal(microsecond_array, array, equal_nan=True):
            raise ValueError(
                f"node IDs and labels must have at most microsecond precision; got {array.dtype} values with a higher"
                " precision. Convert them to integers"
            )
        array = microsecond_array
    return array.tolist()


def iter_batches(list rows, RaggedArray ragged):
    """Yield the items of rows in new lists of at most ID_BATCH_SIZE items.

    A row that is a list is copied atomically, because another thread may mutate it.
    """
    cdef list batch = []
    cdef Py_ssize_t k, row_size, batch_offset
    for k in range(len(rows)):
        row = rows[k]
        batch_offset = len(batch)
        row_size = ragged.size if len(rows) == 1 else ragged.indptr[k + 1] - ragged.indptr[k]
        if batch_offset + row_size <= ID_BATCH_SIZE:
            batch.extend(row)
            check_row_size(k, len(batch) - batch_offset, row_size)
            continue
        yield batch
        row = tuple(row) if type(row) is list else row
        check_row_size(k, len(row), row_size)
        row_iterator = iter(row)
        while len(batch := list(islice(row_iterator, ID_BATCH_SIZE))) == ID_BATCH_SIZE:
            yield batch
    yield batch


cdef inline int check_row_size(Py_ssize_t row_index, Py_ssize_t actual_size, Py_ssize_t expected_size) except -1:
    if actual_size != expected_size:
        raise ValueError(
            f"community {row_index} changed size during iteration: expected {expected_size} members;"
            f" got {actual_size} members"
        )
    return 0


cdef bint convert_integers(batches, Py_ssize_t item_count, int64_t* output) except -1:
    """Write the items of batches to output. Return whether they are item_count integers in the int64 range."""
    cdef Py_ssize_t k = 0
    cdef object validated_type = int
    cdef list batch
    try:
        for batch in batches:
            for item in batch:
                if type(item) is not validated_type:
                    if not isinstance(item, INTEGER_TYPES) or type(item) in (bool, TIMEDELTA):
                        return False
                    validated_type = type(item)
                if k == item_count:
                    return False
                output[k] = <Py_ssize_t>item
                k += 1
            PyErr_CheckSignals()
    except OverflowError:
        return False
    return k == item_count


cdef bint copy_integer_row(row, int64_t* output, Py_ssize_t row_size) except -1:
    """Write the items of row to output. Return whether row consists of row_size objects of the exact type int.

    This function executes no Python code, since that could mutate row.
    """
    cdef PyObject** items
    cdef Py_ssize_t start, step, k = 0
    if type(row) is list or type(row) is tuple:
        with cython.critical_section(row):
            if PySequence_Fast_GET_SIZE(row) != row_size:
                return False
            items = PySequence_Fast_ITEMS(row)
            for k in range(row_size):
                if not PyLong_CheckExact(<object>items[k]):
                    return False
                output[k] = <Py_ssize_t><object>items[k]
    elif type(row) is range:
        if row_size:
            start, step = row.start, row.step
            last_value = row[row_size - 1]
            if not (INT64_MIN <= last_value <= INT64_MAX and INT64_MIN <= last_value - row.start <= INT64_MAX):
                return False
            for k in range(row_size):
                output[k] = start + k * step
    else:
        for item in row:
            if not PyLong_CheckExact(item) or k == row_size:
                return False
            output[k] = <Py_ssize_t>item
            k += 1
        return k == row_size
    return True


cdef object convert_to_container(row, Py_ssize_t row_index, bint needs_copy):
    """Return row as a builtin container or an ndarray, whose len is reliable. Copy a mutable row if needs_copy."""
    row_type = type(row)
    if row_type is list or row_type is set:
        return tuple(row) if needs_copy else row
    if row_type is tuple or row_type is frozenset or row_type is range:
        return row
    if row_type is not NDARRAY and is_foreign_array_type(row_type):
        row = convert_to_numpy(row)
        row_type = type(row)
    if row_type is NDARRAY and row.ndim == 1:
        get_checked_length(row, "memberships")
        return row.copy() if needs_copy else row
    if isinstance(row, (str, bytes, Mapping)) or getattr(row, "ndim", 1) != 1 or not np.iterable(row):
        raise InvalidCommunityError(row, row_index)
    if hasattr(row, "__len__"):
        get_checked_length(row, "memberships")
    if not (hasattr(row, "__array__") or hasattr(row, "null_count")):
        return list(row)
    row = unwrap_arrow_array(row)
    row_type = type(row)
    if hasattr(row_type, "null_count"):
        # Arrow scalars are not valid IDs, and NumPy would pad the strings of a polars Series.
        return row.to_pylist() if hasattr(row_type, "to_pylist") else row.to_list()
    # The elements of an array-like object may hash by identity, so it is converted to builtin values.
    return convert_to_builtin_list(np.asanyarray(row))


cdef list append_rows(list rows, communities):
    """Append each of communities to rows as a container, and return rows."""
    # An iterator may reuse or exhaust the object that it yielded when it advances.
    cdef bint needs_copy = type(communities) is not list and type(communities) is not tuple
    cdef Py_ssize_t start_row = len(rows)
    for community in communities:
        rows.append(convert_to_container(community, len(rows) - start_row, needs_copy))
        if len(rows) & 0xFFF == 0:
            check_limit(len(rows), "communities")
            PyErr_CheckSignals()
    return rows


def flatten_collections(communities):
    """Return a RaggedArray with one row for each collection in the iterable communities."""
    return flatten_rows(append_rows([], communities))


def flatten_pair(communities_x, communities_y):
    """Return a RaggedArray for each cover. They share one ID encoding, so their nodes need no alignment."""
    cdef list rows = append_rows([], communities_x)
    cdef Py_ssize_t row_count_x = len(rows)
    cdef RaggedArray ragged = flatten_rows(append_rows(rows, communities_y))
    cdef uint64_t sample_id
    if ragged.ids is None and ragged.is_int64 and ragged.size:
        # If one ID is outside the dense range, validation would probably factorize each cover separately.
        sample_id = <uint64_t>(<const int64_t*>ragged.values)[ragged.size // 2]
        if sample_id > <uint64_t>get_dense_id_bound(ragged.size):
            ragged.factorize_values_inplace()
    return slice_rows(ragged, 0, row_count_x), slice_rows(ragged, row_count_x, ragged.row_count)


cdef RaggedArray slice_rows(RaggedArray source, Py_ssize_t start_row, Py_ssize_t end_row):
    """Return a view of the rows [start_row, end_row) that keeps a reference to source."""
    cdef RaggedArray view = RaggedArray.__new__(RaggedArray)
    cdef Py_ssize_t k, offset = source.indptr[start_row]
    view.row_count = end_row - start_row
    view.size = source.indptr[end_row] - offset
    view.ids, view.types, view.is_int64 = source.ids, source.types, source.is_int64
    view.values = <const char*>source.values + offset * (8 if source.is_int64 else 4)
    view.indptr = <int32_t*>view.allocate((view.row_count + 1) * sizeof(int32_t))
    for k in range(view.row_count + 1):
        view.indptr[k] = source.indptr[start_row + k] - offset
    view.blocks.append(source)
    return view


cdef inline Py_ssize_t get_row_length(row) except -1:
    return PyList_GET_SIZE(row) if type(row) is list else get_checked_length(row, "memberships")


cdef RaggedArray flatten_rows(list rows):
    cdef RaggedArray ragged = RaggedArray.__new__(RaggedArray)
    cdef Py_ssize_t k, row_size, array_count = 0
    ragged.row_count = len(rows)
    ragged.indptr = <int32_t*>ragged.allocate((ragged.row_count + 1) * sizeof(int32_t))
    ragged.indptr[0] = 0
    for k in range(ragged.row_count):
        row = rows[k]
        row_size = get_row_length(row)
        if row_size > MAX_COUNT - ragged.size:
            check_limit(<object>ragged.size + row_size, "memberships")
        ragged.size += row_size
        ragged.indptr[k + 1] = ragged.size
        array_count += type(row) is NDARRAY
    if 0 < array_count == ragged.row_count and len({row.dtype for row in rows}) == 1:
        values = np.concatenate(rows)
        if len(values) != ragged.size:
            raise ValueError(
                f"a community changed size during iteration: expected {ragged.size} memberships;"
                f" got {len(values)} memberships"
            )
        ragged.set_array(values)
        return ragged
    if array_count:
        rows = [convert_to_builtin_list(row) if type(row) is NDARRAY else row for row in rows]
    if not set_integer_values(ragged, rows):
        ragged.set_objects(rows, ragged.size)
    return ragged


cdef inline object get_checked_row(RaggedArray ragged, list rows, Py_ssize_t row_index):
    """Return rows[row_index] after checking its size. Check for signals once per 2**16 values."""
    if ragged.indptr[row_index] >> 16 != ragged.indptr[row_index + 1] >> 16:
        PyErr_CheckSignals()
    row = rows[row_index]
    check_row_size(row_index, get_row_length(row), ragged.indptr[row_index + 1] - ragged.indptr[row_index])
    return row


cdef bint set_integer_values(RaggedArray ragged, list rows) except -1:
    """Set ragged.values if every item of rows is an int in the int64 range, and return whether that is the case."""
    cdef int64_t* values = <int64_t*>ragged.allocate(ragged.size * sizeof(int64_t))
    cdef Py_ssize_t k
    ragged.values, ragged.is_int64 = values, True
    try:
        for k in range(ragged.row_count):
            row = get_checked_row(ragged, rows, k)
            if not copy_integer_row(row, values + ragged.indptr[k], ragged.indptr[k + 1] - ragged.indptr[k]):
                break
        else:
            return True
    except OverflowError:
        pass
    ragged.blocks.pop()  # This frees values.
    return False


def flatten_array(values, indptr=None):
    """Return the 1-D array or list values as a RaggedArray with the row offsets indptr, or as one row without them."""
    cdef bint is_list = type(values) is list
    cdef RaggedArray ragged = flatten_collections([values]) if is_list else RaggedArray.__new__(RaggedArray)
    cdef Py_ssize_t k
    cdef int64_t offset, previous_offset = 0
    if type(values) is not list:
        ragged.set_array(values)
    ragged.row_count = 1 if indptr is None else len(indptr) - 1
    if ragged.row_count > MAX_COUNT:
        check_limit(ragged.row_count, "communities")
    ragged.indptr = <int32_t*>ragged.allocate((ragged.row_count + 1) * sizeof(int32_t))
    if indptr is None:
        ragged.indptr[0], ragged.indptr[1] = 0, ragged.size
        return ragged
    # Copying a short array is faster than calling np.require.
    indptr = np.require(indptr, INT64, ["C", "A"]) if len(indptr) > 4096 else indptr.astype(INT64)
    cdef const int64_t* offsets = <const int64_t*>get_buffer_address(indptr)
    for k in range(ragged.row_count + 1):
        offset = offsets[k]
        if k == 0 and offset != 0:
            raise ValueError(f"indptr must start at 0; got {offset}")
        if offset < previous_offset:
            raise ValueError(
                f"indptr must be nondecreasing; got an indptr that decreases from {previous_offset} to {offset} at"
                f" index {k}"
            )
        if offset > ragged.size:
            raise ValueError(f"indptr[{k}] must be at most {ragged.size}, the length of indices; got {offset}")
        ragged.indptr[k] = previous_offset = offset
    if ragged.row_count < 0 or previous_offset != ragged.size:
        actual_end = "an empty indptr" if ragged.row_count < 0 else str(previous_offset)
        raise ValueError(f"indptr must end at {ragged.size}, the length of indices; got {actual_end}")
    return ragged
