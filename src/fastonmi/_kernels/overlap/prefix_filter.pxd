from libc.stdint cimport int32_t

from ..core.bitmap cimport prefetch
from ..core.csr cimport Csr


cdef Csr extract_prefixes(
    Csr members,
    const int32_t* rows,
    Py_ssize_t row_count,
    const int32_t* prefix_length_by_size,
    const int32_t* node_ranks,
    Py_ssize_t node_count,
    int thread_count,
)


cdef inline int32_t get_row_with_prefetch(
    Csr members, const int32_t* rows, Py_ssize_t index, Py_ssize_t end
) noexcept nogil:
    """Return rows[index], and prefetch the members of later rows. GCC removes a function that only prefetches."""
    prefetch(members.indptr + rows[min(index + 24, end - 1)])
    cdef const int32_t* bounds = members.indptr + rows[min(index + 16, end - 1)]
    prefetch(members.indices + bounds[0])
    prefetch(members.indices + bounds[1] - 1)
    return rows[index]
