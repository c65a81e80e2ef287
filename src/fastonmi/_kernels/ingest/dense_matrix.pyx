"""Converts a dense membership matrix to an IncidenceMatrix, reading each entry once."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.bitmap cimport count_trailing_zeros, popcount, threshold_floats
from ..core.csr cimport Csr, allocate_csr
from ..core.memory cimport check_limit, get_buffer_address
from ..core.parallel cimport Job, ThreadContext, check_interrupt, get_chunk_start, get_thread_count
from ..core.transpose cimport transpose_csr
from .validate cimport build_from_inverted_index

cdef enum:
    ENTRIES_PER_BLOCK = 1024
    BITMAP_BYTES_PER_BLOCK = 128

cdef enum:
    THRESHOLD_PHASE = 0  # Stores one bit per entry.
    CSR_PHASE = 1  # Converts the set bits to CSR indices.

ctypedef fused Entry:
    uint8_t
    uint32_t
    uint64_t
    float
    double


cdef inline int threshold_block(
    const Entry* entries, Py_ssize_t entry_count, const double* threshold, uint8_t* is_member
) noexcept nogil:
    """Set is_member to 0 or 1 for each entry. Return the number of memberships, or -1 if an entry is invalid."""
    cdef Py_ssize_t k
    cdef Entry min_weight, entry_bits = 0
    cdef int32_t has_invalid_entry = 0
    cdef unsigned short membership_count = 0
    if Entry is float or Entry is double:
        if threshold:
            min_weight = threshold[0]
            for k in range(entry_count):
                is_member[k] = entries[k] >= min_weight
                has_invalid_entry |= entries[k] != entries[k]
        else:
            for k in range(entry_count):
                is_member[k] = entries[k] == 1
                has_invalid_entry |= (entries[k] != 0) & (entries[k] != 1)
    else:
        for k in range(entry_count):
            is_member[k] = <uint8_t>entries[k]
            entry_bits |= entries[k]
        has_invalid_entry = entry_bits > 1
    for k in range(entry_count):
        membership_count += is_member[k]
    return -1 if has_invalid_entry else membership_count


@cython.final
cdef class DenseToCsrJob(Job):
    """Converts a dense matrix to CSR through a bitmap. Each task processes a chunk of consecutive rows."""

    cdef const char* entries
    cdef char type_code  # The NumPy type character of a float, or the size in bytes of an integer.
    cdef double threshold
    cdef bint has_threshold, is_valid
    cdef Py_ssize_t row_count, column_count, chunk_count
    cdef uint64_t* bitmap
    # The membership count of each chunk, or -1 if it has an invalid entry. CSR_PHASE stores the prefix sums instead.
    cdef int64_t* chunk_nnz
    cdef Csr csr

    cdef int begin_phase(self) except -1 nogil:
        cdef int64_t nnz = 0
        cdef Py_ssize_t k
        if self.phase == CSR_PHASE:
            self.is_valid = True
            for k in range(self.chunk_count):
                self.is_valid &= self.chunk_nnz[k] >= 0
                self.chunk_nnz[k], nnz = nnz, nnz + self.chunk_nnz[k]
            if self.is_valid:
                with gil:
                    check_limit(nnz, "memberships")
                    self.csr = allocate_csr(self.row_count, nnz, self.column_count)
                self.csr.indptr[0] = 0
            else:
                self.task_count = 0
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t start_row = get_chunk_start(self.row_count, task_index, self.chunk_count)
        cdef Py_ssize_t end_row = get_chunk_start(self.row_count, task_index + 1, self.chunk_count)
        cdef Py_ssize_t start = start_row * self.column_count, end = end_row * self.column_count
        # Adding task_index prevents two tasks from writing to the same word.
        cdef uint64_t* bitmap = self.bitmap + start // 64 + task_index
        if self.phase == THRESHOLD_PHASE:
            self.chunk_nnz[task_index] = self.fill_bitmap(start, end, bitmap)
        else:
            self.fill_csr_rows(start_row, end_row, bitmap, self.chunk_nnz[task_index])
        return check_interrupt(context, end - start)

    cdef int64_t fill_bitmap(self, Py_ssize_t start, Py_ssize_t end, uint64_t* bitmap) noexcept nogil:
        """Write one bit per entry in [start, end). Return the number of set bits, or -1 if an entry is invalid."""
        cdef const double* threshold = &self.threshold if self.has_threshold else NULL
        cdef uint64_t[BITMAP_BYTES_PER_BLOCK] flag_words
        cdef uint8_t* is_member = <uint8_t*>flag_words
        cdef uint8_t[BITMAP_BYTES_PER_BLOCK] packed_flags
        cdef Py_ssize_t k, block_size
        cdef int64_t block_nnz, nnz = 0
        while self.type_code == c"f" and start + 64 <= end:
            if not threshold_floats(<const float*>self.entries + start, threshold, bitmap):
                break
            nnz += popcount(bitmap[0])
            bitmap += 1
            start += 64
        while start < end:
            block_size = min(ENTRIES_PER_BLOCK, end - start)
            if block_size < ENTRIES_PER_BLOCK:
                memset(is_member, 0, ENTRIES_PER_BLOCK)
            if self.type_code == c"f":
                block_nnz = threshold_block(<const float*>self.entries + start, block_size, threshold, is_member)
            elif self.type_code == c"d":
                block_nnz = threshold_block(<const double*>self.entries + start, block_size, threshold, is_member)
            elif self.type_code == 1:
                block_nnz = threshold_block(<const uint8_t*>self.entries + start, block_size, threshold, is_member)
            elif self.type_code == 4:
                block_nnz = threshold_block(<const uint32_t*>self.entries + start, block_size, threshold, is_member)
            else:
                block_nnz = threshold_block(<const uint64_t*>self.entries + start, block_size, threshold, is_member)
            if block_nnz < 0:
                return -1
            for k in range(BITMAP_BYTES_PER_BLOCK):
                # The multiplication gathers the lowest bit of each byte in the highest byte.
                packed_flags[k] = flag_words[k] * 0x0102040810204080ULL >> 56
            memcpy(bitmap, packed_flags, (block_size + 63) // 64 * 8)
            nnz += block_nnz
            bitmap += ENTRIES_PER_BLOCK // 64
            start += ENTRIES_PER_BLOCK
        return nnz

    cdef void fill_csr_rows(
        self, Py_ssize_t start_row, Py_ssize_t end_row, uint64_t* bitmap, int32_t output_offset
    ) noexcept nogil:
        """Write the column index of each set bit to csr.indices, starting at output_offset, and fill csr.indptr."""
        cdef int32_t* row_ends = self.csr.indptr + start_row + 1
        cdef int32_t* indices = self.csr.indices
        cdef int32_t row_end = output_offset
        cdef Py_ssize_t k, entry_index, row_index, column_count = self.column_count
        cdef double rows_per_entry = 1.0 / max(column_count, 1)
        cdef uint64_t word
        memset(row_ends, 0, (end_row - start_row) * sizeof(int32_t))
        for k in range(((end_row - start_row) * column_count + 63) // 64):
            word = bitmap[k]
            while word:
                entry_index = 64 * k + count_trailing_zeros(word)
                row_index = <Py_ssize_t>((entry_index + 0.5) * rows_per_entry)
                indices[output_offset] = entry_index - row_index * column_count
                output_offset += 1
                row_ends[row_index] = output_offset
                word &= word - 1
        # An empty row ends at the same offset as the previous row.
        for row_index in range(end_row - start_row):
            row_ends[row_index] = row_end = max(row_end, row_ends[row_index])


def read_dense_matrix(matrix, threshold, bint nodes_are_rows, int workers):
    """Return the cover of matrix, or None if an entry is NaN or, if threshold is None, neither 0 nor 1.

    matrix must be aligned and C-contiguous. Its dtype must be float32 or float64 or, if threshold is None, Boolean or
    an integer type of 1, 4 or 8 bytes.
    """
    cdef DenseToCsrJob job = DenseToCsrJob.__new__(DenseToCsrJob)
    job.entries = <const char*>get_buffer_address(matrix)
    job.row_count, job.column_count = matrix.shape
    job.type_code = ord(matrix.dtype.char) if matrix.dtype.kind == "f" else matrix.itemsize
    job.has_threshold = threshold is not None
    job.threshold = threshold or 0
    job.phase_count = 2
    job.thread_count = get_thread_count(0.1 * matrix.nbytes, workers)
    job.chunk_count = job.task_count = job.get_task_count(matrix.size >> 2)
    job.bitmap = <uint64_t*>job.allocate((matrix.size // 64 + job.chunk_count + 1) * sizeof(uint64_t))
    job.chunk_nnz = <int64_t*>job.allocate(job.chunk_count * sizeof(int64_t))
    job.run_phases()
    if not job.is_valid:
        return None
    cdef Csr inverted_index = job.csr if nodes_are_rows else transpose_csr(job.csr, workers)
    cdef int32_t* community_sizes = <int32_t*>job.allocate_zeros(inverted_index.column_count * sizeof(int32_t))
    cdef Py_ssize_t k
    with nogil:
        for k in range(inverted_index.nnz):
            community_sizes[inverted_index.indices[k]] += 1
    return build_from_inverted_index(inverted_index, community_sizes, False)
