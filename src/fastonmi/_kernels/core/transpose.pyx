"""CSR transposition, which converts between the member lists and the inverted index of a cover."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from .bitmap cimport prefetch
from .csr cimport allocate_csr, search_indptr
from .parallel cimport Job, ThreadContext, check_interrupt, create_serial_context, get_thread_count
from .tuning cimport tuning


cdef Csr transpose_csr(Csr source, int workers, const int32_t* row_map=NULL):
    """Return the transpose of source, whose rows list the source rows in ascending order.

    If row_map is not NULL, the result stores row_map[row] instead of each source row index.
    """
    cdef Csr result = allocate_csr(source.column_count, source.nnz, source.row_count)
    cdef BucketTransposeJob job
    cdef ThreadContext context = create_serial_context()
    cdef int thread_count = get_thread_count(1.5 * source.nnz, workers)
    if source.nnz == 0 or (thread_count == 1 and source.nnz + source.column_count < tuning.min_bucket_sort_size):
        with nogil:
            transpose_by_counting_sort(
                source.indptr, source.indices, source.row_count, source.column_count,
                result.indptr, result.indices, row_map, &context,
            )
    else:
        job = BucketTransposeJob.__new__(BucketTransposeJob)
        job.initialize_chunks(source, result, row_map, thread_count)
        job.run_phases()
    return result


cdef int transpose_by_counting_sort(
    const int32_t* indptr, const int32_t* indices, Py_ssize_t row_count, Py_ssize_t column_count,
    int32_t* result_indptr, int32_t* result_indices, const int32_t* row_map, ThreadContext* context,
) except -1 nogil:
    """Transpose a CSR matrix on the current thread. result_indptr must have column_count + 2 elements."""
    cdef int32_t* write_offsets = result_indptr + 1
    cdef Py_ssize_t k, row_index
    cdef int32_t mapped_row, write_offset, prefix_sum = 0
    memset(result_indptr, 0, (column_count + 2) * sizeof(int32_t))
    for k in range(indptr[row_count]):
        write_offsets[indices[k] + 1] += 1
    for k in range(column_count + 1):
        prefix_sum += write_offsets[k]
        write_offsets[k] = prefix_sum
    for row_index in range(row_count):
        mapped_row = row_index if row_map == NULL else row_map[row_index]
        for k in range(indptr[row_index], indptr[row_index + 1]):
            write_offset = write_offsets[indices[k]]
            write_offsets[indices[k]] = write_offset + 1
            result_indices[write_offset] = mapped_row
        check_interrupt(context, indptr[row_index + 1] - indptr[row_index])
    return 0


cdef enum:
    HISTOGRAM_PHASE, SCATTER_PHASE, SORT_PHASE, PHASE_COUNT


cdef struct Chunk:
    Py_ssize_t start_offset, start_row


@cython.final
cdef class BucketTransposeJob(Job):
    """Scatters the entries into buckets of columns that fit in the cache, then sorts each bucket by counting sort.

    The scatter phase stores each entry in result.indices as a packed 32-bit word. The high 16 bits are the row relative
    to the start of its chunk, and the low 16 bits are the column relative to the start of its bucket.
    """

    cdef Csr source, result
    cdef const int32_t* row_map
    cdef int bucket_shift  # A column belongs to bucket column >> bucket_shift.
    cdef Py_ssize_t bucket_count, chunk_count, chunk_stride, scratch_stride
    cdef Chunk* chunks
    cdef int32_t* write_offsets  # Indexed by chunk_index * chunk_stride + bucket_index.
    cdef int32_t* bucket_offsets
    cdef int32_t* scratch

    cdef int initialize_chunks(self, Csr source, Csr result, const int32_t* row_map, int thread_count) except -1:
        """Select the bucket size, and split the entries of source into chunks that span at most 2**16 rows."""
        self.source, self.result, self.row_map, self.thread_count = source, result, row_map, thread_count
        self.phase_count = PHASE_COUNT
        while self.bucket_shift < 16 and source.column_count >> self.bucket_shift > 128:
            self.bucket_shift += 1
        self.bucket_count = (source.column_count >> self.bucket_shift) + 1
        self.chunk_stride = self.bucket_count + 16  # The padding prevents false sharing between chunks.

        cdef Py_ssize_t start_row, end_row, start_offset = 0, max_rows_per_chunk = 1 << 16
        cdef Py_ssize_t target_chunk_count = self.get_task_count(source.nnz)
        cdef Py_ssize_t chunk_capacity = target_chunk_count + source.row_count // max_rows_per_chunk + 2
        self.chunks = <Chunk*>self.allocate(chunk_capacity * sizeof(Chunk))
        while start_offset < source.nnz:
            start_row = search_indptr(source.indptr, source.row_count, start_offset + 1) - 1
            end_row = min(start_row + max_rows_per_chunk, source.row_count)
            self.chunks[self.chunk_count] = Chunk(start_offset, start_row)
            self.chunk_count += 1
            start_offset = min(start_offset + source.nnz // target_chunk_count + 1, source.indptr[end_row])
        self.chunks[self.chunk_count].start_offset = source.nnz
        self.write_offsets = <int32_t*>self.allocate_zeros(self.chunk_count * self.chunk_stride * sizeof(int32_t))
        self.bucket_offsets = <int32_t*>self.allocate((self.bucket_count + 1) * sizeof(int32_t))
        return 0

    cdef int begin_phase(self) except -1 nogil:
        if self.phase == SCATTER_PHASE:
            self.compute_write_offsets()
        self.task_count = self.bucket_count if self.phase == SORT_PHASE else self.chunk_count
        return 0

    cdef int compute_write_offsets(self) except -1 nogil:
        """Replace the histograms in write_offsets with their prefix sums, and allocate scratch for the sort phase."""
        cdef Py_ssize_t bucket_index, chunk_index, entry_count, prefix_sum = 0, max_bucket_size = 0
        for bucket_index in range(self.bucket_count):
            self.bucket_offsets[bucket_index] = prefix_sum
            for chunk_index in range(self.chunk_count):
                entry_count = self.write_offsets[chunk_index * self.chunk_stride + bucket_index]
                self.write_offsets[chunk_index * self.chunk_stride + bucket_index] = prefix_sum
                prefix_sum += entry_count
            max_bucket_size = max(max_bucket_size, prefix_sum - self.bucket_offsets[bucket_index])
        self.bucket_offsets[self.bucket_count] = prefix_sum
        self.scratch_stride = (1 << self.bucket_shift) + max_bucket_size + 16
        with gil:
            self.scratch = <int32_t*>self.allocate(self.thread_count * self.scratch_stride * sizeof(int32_t))
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        if self.phase == SORT_PHASE:
            return self.sort_bucket(task_index, self.scratch + context.thread_index * self.scratch_stride, context)
        cdef Py_ssize_t start_offset = self.chunks[task_index].start_offset
        cdef Py_ssize_t end_offset = self.chunks[task_index + 1].start_offset
        cdef int32_t* write_offsets = self.write_offsets + task_index * self.chunk_stride
        if self.phase == HISTOGRAM_PHASE:
            self.compute_histogram(start_offset, end_offset, write_offsets)
        else:
            self.scatter_entries(start_offset, end_offset, self.chunks[task_index].start_row, write_offsets)
        return check_interrupt(context, end_offset - start_offset)

    cdef void compute_histogram(
        self, Py_ssize_t start_offset, Py_ssize_t end_offset, int32_t* bucket_sizes
    ) noexcept nogil:
        cdef const int32_t* indices = self.source.indices
        cdef int bucket_shift = self.bucket_shift
        cdef Py_ssize_t k, segment_length = (end_offset - start_offset) // 4
        # Interleaving four segments avoids a store-to-load dependency between consecutive entries of one bucket.
        for k in range(start_offset, start_offset + segment_length):
            bucket_sizes[indices[k] >> bucket_shift] += 1
            bucket_sizes[indices[k + segment_length] >> bucket_shift] += 1
            bucket_sizes[indices[k + 2 * segment_length] >> bucket_shift] += 1
            bucket_sizes[indices[k + 3 * segment_length] >> bucket_shift] += 1
        for k in range(start_offset + 4 * segment_length, end_offset):
            bucket_sizes[indices[k] >> bucket_shift] += 1

    cdef void scatter_entries(
        self, Py_ssize_t start_offset, Py_ssize_t end_offset, Py_ssize_t start_row, int32_t* write_offsets
    ) noexcept nogil:
        cdef const int32_t* row_end_offsets = self.source.indptr + start_row + 1
        cdef const int32_t* indices = self.source.indices
        cdef uint32_t* packed_entries = <uint32_t*>self.result.indices
        cdef int bucket_shift = self.bucket_shift
        cdef uint32_t column_index, write_offset, relative_row = 0, column_mask = (1 << bucket_shift) - 1
        cdef Py_ssize_t k, row_end_offset
        while start_offset < end_offset:
            row_end_offset = min(end_offset, row_end_offsets[relative_row])
            for k in range(start_offset, row_end_offset):
                column_index = indices[k]
                write_offset = write_offsets[column_index >> bucket_shift]
                write_offsets[column_index >> bucket_shift] = write_offset + 1
                packed_entries[write_offset] = relative_row << 16 | column_index & column_mask
                prefetch(packed_entries + write_offset + 24)
            start_offset = row_end_offset
            relative_row += 1

    cdef int sort_bucket(self, Py_ssize_t bucket_index, int32_t* scratch, ThreadContext* context) except -1 nogil:
        """Sort the packed entries of one bucket by source column, and write the corresponding rows of result."""
        cdef Py_ssize_t start_column = bucket_index << self.bucket_shift
        cdef Py_ssize_t column_count = min(1 << self.bucket_shift, self.result.row_count - start_column)
        cdef int32_t bucket_offset = self.bucket_offsets[bucket_index]
        cdef Py_ssize_t bucket_size = self.bucket_offsets[bucket_index + 1] - bucket_offset
        cdef int32_t* column_offsets = scratch
        cdef uint32_t* packed_entries = <uint32_t*>scratch + column_count
        cdef const int32_t* row_map = self.row_map
        cdef int32_t* result_indptr = self.result.indptr + start_column
        cdef int32_t* result_indices = self.result.indices
        cdef Py_ssize_t k, chunk_index, end_offset, start_offset = 0
        cdef int32_t entry_count, row_index, start_row, write_offset = bucket_offset
        cdef uint32_t packed_entry
        memset(column_offsets, 0, column_count * sizeof(int32_t))
        for k in range(bucket_size):
            packed_entries[k] = packed_entry = result_indices[bucket_offset + k]
            column_offsets[packed_entry & 0xFFFF] += 1
        for k in range(column_count):
            entry_count = column_offsets[k]
            result_indptr[k] = column_offsets[k] = write_offset
            write_offset += entry_count
        for chunk_index in range(self.chunk_count):
            end_offset = self.write_offsets[chunk_index * self.chunk_stride + bucket_index] - bucket_offset
            start_row = self.chunks[chunk_index].start_row
            for k in range(start_offset, end_offset):
                packed_entry = packed_entries[k]
                write_offset = column_offsets[packed_entry & 0xFFFF]
                column_offsets[packed_entry & 0xFFFF] = write_offset + 1
                row_index = start_row + (packed_entry >> 16)
                result_indices[write_offset] = row_index if row_map == NULL else row_map[row_index]
            check_interrupt(context, end_offset - start_offset + 1)
            start_offset = end_offset
        return 0
