"""Sorts strings by cached 8-byte keys, which avoids the cache misses of comparing string objects."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    KEY_BYTE_COUNT = 8

ctypedef pair[uint64_t, int64_t] KeyedIndex


cdef struct UnsortedRange:
    Py_ssize_t begin, end
    Py_ssize_t shared_byte_count  # The strings in the range are equal up to this offset.


cdef inline uint64_t compute_key(str string, Py_ssize_t offset) except? 0:
    """Return the UTF-8 bytes of `string` from `offset` as a big-endian integer, padded with zeros."""
    cdef Py_ssize_t k, byte_count
    cdef const unsigned char* utf8_bytes = <const unsigned char*>PyUnicode_AsUTF8AndSize(string, &byte_count)
    cdef uint64_t key = 0
    for k in range(offset, offset + KEY_BYTE_COUNT):
        key = key << 8 | (utf8_bytes[k] if k < byte_count else 0)
    return key


def argsort_strings(list strings not None):
    """Return the indices of a stable sort of `strings`, which must contain no null character and no surrogate."""
    cdef vector[KeyedIndex] entries = vector[KeyedIndex](len(strings))
    cdef vector[UnsortedRange] pending_ranges
    cdef UnsortedRange current
    cdef Py_ssize_t k, run_start
    indices = np.arange(len(strings), dtype=np.int64)
    cdef int64_t[::1] index_view = indices
    pending_ranges.push_back(UnsortedRange(0, len(strings), 0))
    while not pending_ranges.empty():
        current = pending_ranges.back()
        pending_ranges.pop_back()
        for k in range(current.begin, current.end):
            entries[k] = KeyedIndex(compute_key(strings[index_view[k]], current.shared_byte_count), index_view[k])
        sort(entries.begin() + current.begin, entries.begin() + current.end)
        run_start = current.begin
        for k in range(current.begin, current.end):
            index_view[k] = entries[k].second
            if k + 1 == current.end or entries[k + 1].first != entries[k].first:
                if k > run_start and entries[k].first:
                    pending_ranges.push_back(
                        UnsortedRange(run_start, k + 1, current.shared_byte_count + KEY_BYTE_COUNT)
                    )
                run_start = k + 1
        PyErr_CheckSignals()
    return indices
