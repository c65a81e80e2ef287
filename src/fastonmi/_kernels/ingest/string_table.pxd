from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ..core.memory cimport Arena, Buffer


cdef enum:
    STRING_BATCH_SIZE = 256  # The number of strings whose slots are prefetched together.


cdef struct Span:
    const char* begin
    Py_ssize_t size


cdef struct Slot:
    uint64_t key_head
    uint32_t key_tail  # The lowest byte is the length of the string, or HASHED_KEY_TAG.
    uint32_t index_plus_one  # 0 denotes an empty slot.


cdef class StringArray:
    cdef Buffer utf8_bytes, offsets
    cdef Py_ssize_t string_count


cdef class StringTable:
    cdef readonly StringArray strings
    cdef Arena slot_arena
    cdef Slot* slots
    cdef int slot_bit_count
    cdef Py_ssize_t expected_count, lookup_count
    cdef Py_ssize_t estimate_capacity(self, Py_ssize_t min_capacity) noexcept
    cdef int reserve_capacity(self, Py_ssize_t batch_size) except -1
    cdef int intern_strings(self, const Span* spans, Py_ssize_t span_count, int32_t* indices) except -1
    cdef int intern_buffer(
        self, const char* utf8_bytes, const int64_t* offsets, Py_ssize_t string_count, int32_t* indices
    ) except -1


cdef inline Span get_span(StringArray strings, Py_ssize_t index) noexcept:
    cdef const int64_t* offsets = <const int64_t*>strings.offsets.data + index
    return Span(strings.utf8_bytes.data + offsets[0], offsets[1] - offsets[0])
