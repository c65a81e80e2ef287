from libc.stdint cimport int32_t, int64_t


cdef enum:
    ID_BATCH_SIZE = 2048


cdef Py_ssize_t factorize_integers(
    const int64_t* keys, Py_ssize_t key_count, int32_t* indices, int64_t* unique_keys
) except -1
cdef object factorize_strings(batches, Py_ssize_t item_count, int32_t* indices)
cdef list factorize_objects(batches, Py_ssize_t item_count, int32_t* indices, set id_types)
