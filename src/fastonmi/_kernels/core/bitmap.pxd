"""Bitmaps that represent sets of node indices, and declarations of CPU intrinsics."""

from libc.stdint cimport int32_t, uint8_t, uint64_t


cdef extern from "intrinsics.h" nogil:
    void prefetch(const void* address)
    int popcount(uint64_t word)
    int count_trailing_zeros(uint64_t word)  # The result is undefined if word is 0.
    bint threshold_floats(const float* values, const double* threshold, uint64_t* result_mask)


cdef inline Py_ssize_t get_word_count(Py_ssize_t bit_count) noexcept nogil:
    """Return the number of 64-bit words that store bit_count bits and at least one padding bit."""
    return bit_count // 64 + 1


cdef inline bint has_bit(const uint64_t* bitmap, int32_t bit_index) noexcept nogil:
    return (<const uint8_t*>bitmap)[bit_index >> 3] >> (bit_index & 7) & 1


cdef inline void set_bit(uint64_t* bitmap, int32_t bit_index) noexcept nogil:
    (<uint8_t*>bitmap)[bit_index >> 3] |= 1 << (bit_index & 7)


cdef inline void set_bits(uint64_t* bitmap, const int32_t* bit_indices, Py_ssize_t index_count) noexcept nogil:
    # Consecutive indices often map to the same byte. Interleaving four segments avoids that store-to-load dependency.
    cdef Py_ssize_t k, segment_length = index_count // 4
    for k in range(segment_length):
        set_bit(bitmap, bit_indices[k])
        set_bit(bitmap, bit_indices[k + segment_length])
        set_bit(bitmap, bit_indices[k + 2 * segment_length])
        set_bit(bitmap, bit_indices[k + 3 * segment_length])
    for k in range(4 * segment_length, index_count):
        set_bit(bitmap, bit_indices[k])


cdef inline void clear_bitmap(uint64_t* bitmap, const int32_t* bit_indices, Py_ssize_t index_count) noexcept nogil:
    """Reset bitmap to zero. bit_indices must include every set bit."""
    cdef Py_ssize_t k
    for k in range(index_count):
        (<uint8_t*>bitmap)[bit_indices[k] >> 3] = 0


cdef inline Py_ssize_t count_shared_bits(
    const uint64_t* bitmap_x, const uint64_t* bitmap_y, Py_ssize_t word_count
) noexcept nogil:
    cdef Py_ssize_t k, shared_bit_count = 0
    for k in range(word_count):
        shared_bit_count += popcount(bitmap_x[k] & bitmap_y[k])
    return shared_bit_count
