"""Encodes arbitrary IDs as the indices 0, 1, 2, ..., in order of first occurrence."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport Py_EQ, PyObject_RichCompareBool
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint32_t, uint64_t

from ..core.bitmap cimport prefetch
from ..core.hash_table cimport HashTable, get_home_slot, get_slot_bit_count, get_slot_index, hash_index, intern_key
from ..core.memory cimport Arena
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context
from .string_table cimport STRING_BATCH_SIZE, Span, StringTable

from .errors import UnhashableIdError

cdef enum:
    PREFETCH_DISTANCE_KEYS = 16


cdef int reserve_capacity(
    HashTable* table, Arena slot_arena, Py_ssize_t batch_size, Py_ssize_t remaining_count, ThreadContext* context
) except -1 nogil:
    """Ensure that table can store batch_size more keys. At most remaining_count more keys will be inserted in total.

    The table grows on demand, so that it stays in the cache if there are few unique keys.
    """
    cdef Py_ssize_t k, key_count = table.key_count
    if 2 * (key_count + batch_size) <= <Py_ssize_t>1 << table.slot_bit_count:
        return 0
    table.slot_bit_count = get_slot_bit_count(min(16 * key_count + 2 * batch_size, key_count + remaining_count))
    table.key_count = 0
    with gil:
        slot_arena.blocks.clear()
        table.slots = <uint32_t*>slot_arena.allocate_zeros(sizeof(uint32_t) << table.slot_bit_count)
    for k in range(key_count):
        prefetch(table.slots + get_home_slot(table, table.keys[min(k + 2 * PREFETCH_DISTANCE_KEYS, key_count - 1)]))
        intern_key(table, table.keys[k])
        check_interrupt(context, 1)
    return 0


cdef Py_ssize_t factorize_integers(
    const int64_t* keys, Py_ssize_t key_count, int32_t* indices, int64_t* unique_keys
) except -1:
    """Fill indices and unique_keys so that unique_keys[indices[k]] == keys[k]. Return the number of unique keys."""
    cdef HashTable table, growing_table = HashTable(NULL, unique_keys, 0, 0)
    cdef Arena slot_arena = Arena()
    cdef ThreadContext context = create_serial_context()
    cdef Py_ssize_t k, end, start = 0
    cdef uint64_t home_slot
    with nogil:
        while start < key_count:
            end = min(start + ID_BATCH_SIZE, key_count)
            reserve_capacity(&growing_table, slot_arena, end - start, key_count - start, &context)
            table = growing_table  # The compiler can keep this copy in registers.
            for k in range(start, end):
                home_slot = get_home_slot(&table, keys[min(k + 4 * PREFETCH_DISTANCE_KEYS, key_count - 1)])
                prefetch(table.slots + home_slot)
                home_slot = get_home_slot(&table, keys[min(k + 2 * PREFETCH_DISTANCE_KEYS, key_count - 1)])
                prefetch(table.keys + get_slot_index(&table, home_slot))
                indices[k] = intern_key(&table, keys[k])
            growing_table = table
            start = end
            check_interrupt(&context, ID_BATCH_SIZE)
    return growing_table.key_count


cdef object factorize_strings(batches, Py_ssize_t item_count, int32_t* indices):
    """Write the index of each item of batches, and return the unique items as a StringArray.

    Return None unless there are item_count items and each is a str that is encodable as UTF-8.
    """
    cdef StringTable string_table = StringTable(item_count, 8 * item_count)
    cdef Span[STRING_BATCH_SIZE] spans
    cdef list batch
    cdef Py_ssize_t span_count, remaining_count = item_count
    for batch in batches:
        if len(batch) > remaining_count:
            return None
        remaining_count -= len(batch)
        span_count = 0
        for item in batch:
            if type(item) is not str:
                return None
            if span_count == STRING_BATCH_SIZE:
                string_table.intern_strings(spans, span_count, indices)
                indices += span_count
                span_count = 0
            try:
                spans[span_count].begin = PyUnicode_AsUTF8AndSize(item, &spans[span_count].size)
            except UnicodeEncodeError:
                return None
            span_count += 1
        string_table.intern_strings(spans, span_count, indices)
        indices += span_count
    return None if remaining_count else string_table.strings


cdef list factorize_objects(batches, Py_ssize_t item_count, int32_t* indices, set id_types):
    """Write the index of each item of batches, add its type to id_types, and return the unique items.

    Each batch must be a list of at most ID_BATCH_SIZE items that no other code references. A batch stays in the cache
    for both passes, and the precomputed hashes allow prefetching, which a dict does not.
    """
    cdef Arena key_arena = Arena(), slot_arena = Arena()
    cdef HashTable table = HashTable(NULL, <int64_t*>key_arena.allocate((item_count + 1) * sizeof(int64_t)), 0, 0)
    cdef int64_t[ID_BATCH_SIZE] hashes
    cdef ThreadContext context = create_serial_context()
    cdef list batch, unique_items = []
    cdef object previous_type = None
    cdef Py_ssize_t k, batch_size, remaining_count = item_count
    cdef uint64_t home_slot
    for batch in batches:
        batch_size = len(batch)
        if batch_size > min(remaining_count, <Py_ssize_t>ID_BATCH_SIZE):
            raise ValueError(
                f"a community changed size during iteration: expected {item_count} memberships;"
                f" got at least {item_count - remaining_count + batch_size} memberships"
            )
        reserve_capacity(&table, slot_arena, batch_size, remaining_count, &context)
        for k in range(batch_size):
            item = <object>PyList_GET_ITEM(batch, k)
            hashes[k] = hash_object(item)
            if type(item) is not previous_type:
                previous_type = type(item)
                id_types.add(previous_type)
        for k in range(batch_size):
            home_slot = get_home_slot(&table, hashes[min(k + 2 * PREFETCH_DISTANCE_KEYS, batch_size - 1)])
            prefetch(table.slots + home_slot)
            home_slot = get_home_slot(&table, hashes[min(k + PREFETCH_DISTANCE_KEYS, batch_size - 1)])
            prefetch(table.keys + get_slot_index(&table, home_slot))
            indices[k] = intern_object(&table, <object>PyList_GET_ITEM(batch, k), hashes[k], unique_items)
        indices += batch_size
        remaining_count -= batch_size
        PyErr_CheckSignals()
    if remaining_count:
        raise ValueError(
            f"a community changed size during iteration: expected {item_count} memberships;"
            f" got {item_count - remaining_count} memberships"
        )
    return unique_items


cdef inline Py_ssize_t intern_object(HashTable* table, item, int64_t item_hash, list unique_items) except -1:
    """Return the index of item in unique_items, appending item if it is absent."""
    cdef Py_ssize_t index
    while True:
        index = intern_key(table, item_hash)
        if index == len(unique_items):
            unique_items.append(item)
            return index
        if PyObject_RichCompareBool(item, <object>PyList_GET_ITEM(unique_items, index), Py_EQ):
            return index
        item_hash = hash_index(item_hash)  # Resolve the hash collision by rehashing.


cdef inline int64_t hash_object(item) except? -1:
    try:
        return hash(item)
    except TypeError:
        raise UnhashableIdError(item) from None
