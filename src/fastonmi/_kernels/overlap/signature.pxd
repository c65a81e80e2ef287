"""Bit signatures of communities. A signature has one bit set for the hash of each member.

A packed signature stores the community size in the top byte of a word, and the signature in the other bits.
"""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..core.csr cimport Csr, get_row_size


cdef enum:
    SIGNATURE_BIT_COUNT = 56
    MAX_PACKED_SIZE = 255  # Larger sizes saturate at this value.
    MAX_HASHED_SIZE = 127  # The signature of a larger community has every bit set.


cdef inline uint64_t get_signature_bit(int32_t node) noexcept nogil:
    return <uint64_t>1 << (<uint64_t><uint32_t>(<uint32_t>node * 0x9E3779B1U) * SIGNATURE_BIT_COUNT >> 32)


cdef inline uint64_t compute_packed_signature(Csr members, Py_ssize_t row) noexcept nogil:
    cdef uint64_t signature = 0, size = get_row_size(members.indptr, row)
    cdef Py_ssize_t k
    if size > MAX_HASHED_SIZE:
        signature = (<uint64_t>1 << SIGNATURE_BIT_COUNT) - 1
    else:
        for k in range(members.indptr[row], members.indptr[row + 1]):
            signature |= get_signature_bit(members.indices[k])
    return min(size, <uint64_t>MAX_PACKED_SIZE) << SIGNATURE_BIT_COUNT | signature
