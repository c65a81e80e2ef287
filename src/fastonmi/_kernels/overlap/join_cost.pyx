"""Estimates the cost and the benefit of a similarity join from samples. Costs are in nanoseconds on one core."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset
from libcpp.atomic cimport atomic

from ..core.bitmap cimport get_word_count, has_bit, popcount, set_bits
from ..core.csr cimport allocate_csr, get_row_size, get_task_start_row, search_indptr
from ..core.hash_table cimport hash_index
from ..core.parallel cimport Job, ThreadContext, check_interrupt, get_chunk_start, get_thread_count
from .base cimport count_members_in_bitmap, sample_index

cdef enum:
    DEGREE_SAMPLES_PER_NODE = 12
    DEGREE_SAMPLE_RUN_LENGTH = 64  # The degree sample consists of runs of adjacent memberships.
    PREFIX_SAMPLE_COUNT = 500
    ROW_SAMPLE_COUNT = 16
    MAX_SAMPLED_ROW_SIZE = 64


cdef double estimate_join_setup_cost(Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns) except -1:
    """Return the cost of a join, without the part that estimate_join_probe_cost returns."""
    if not isinstance(reducer, BestMatchReducer) or (<BestMatchReducer>reducer).similarity_threshold == INFINITY:
        return INFINITY
    cdef double membership_count = rows.membership_count + columns.membership_count
    cdef double community_count = rows.community_count + columns.community_count
    if (<BestMatchReducer>reducer).similarity_threshold:  # The communities without a similar match need a search too.
        return 30 * membership_count + 100 * community_count
    return 12 * membership_count + 55 * community_count


@cython.final
cdef class DegreeSamplingJob(Job):
    """Each task reads the same sample of memberships, and counts those of its own range of nodes."""

    cdef Csr rows, columns, degrees
    cdef Py_ssize_t sampling_interval

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t begin = get_chunk_start(self.degrees.row_count, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(self.degrees.row_count, task_index + 1, self.task_count)
        memset(self.degrees.indptr + 1 + begin, 0, (end - begin) * sizeof(int32_t))
        self.add_sample(self.rows, begin, end - begin, context)
        return self.add_sample(self.columns, begin, end - begin, context)

    cdef int add_sample(
        self, Csr members, uint32_t first_node, uint32_t node_count, ThreadContext* context
    ) except -1 nogil:
        """Count one of every `sampling_interval` runs of memberships."""
        cdef int32_t* degrees = self.degrees.indptr + 1 + first_node
        cdef uint32_t[DEGREE_SAMPLE_RUN_LENGTH] nodes
        cdef Py_ssize_t k, run_index, begin, length, interval = self.sampling_interval
        for run_index in range(members.nnz // (interval * DEGREE_SAMPLE_RUN_LENGTH) + 1):
            begin, length = (run_index * interval + hash_index(run_index) % interval) * DEGREE_SAMPLE_RUN_LENGTH, 0
            for k in range(begin, min(begin + DEGREE_SAMPLE_RUN_LENGTH, members.nnz)):
                nodes[length] = members.indices[k] - first_node
                length += nodes[length] < node_count
            for k in range(length):
                degrees[nodes[k]] += 1
            check_interrupt(context, DEGREE_SAMPLE_RUN_LENGTH)
        return 0


cdef Csr sample_degrees(Csr rows, Csr columns, int workers):
    """Return a matrix without indices whose row sizes are the degrees of the nodes in a sample of both covers."""
    cdef Py_ssize_t node, node_count = max(rows.column_count, columns.column_count, 1)
    cdef DegreeSamplingJob job = DegreeSamplingJob()
    job.rows, job.columns, job.degrees = rows, columns, allocate_csr(node_count, 0, 0)
    job.sampling_interval = 1 + (rows.nnz + columns.nnz) // (DEGREE_SAMPLES_PER_NODE * node_count)
    job.task_count = job.thread_count = get_thread_count((rows.nnz + columns.nnz) // job.sampling_interval, workers)
    job.run_phases()
    cdef int32_t* indptr = job.degrees.indptr
    cdef int32_t degree_sum = 0
    for node in range(node_count):
        degree_sum += indptr[node + 1]
        indptr[node + 1] = degree_sum
    indptr[0] = 0
    return job.degrees


cdef double estimate_join_probe_cost(Csr rows, Csr columns, Csr sampled_degrees) noexcept:
    """Return the cost of scanning the posting lists of the prefixes.

    The degree of a prefix node is estimated as the minimum degree of three adjacent members of a row.
    """
    cdef Py_ssize_t seed, _, offset, row
    cdef double min_degree, degree_sum = 0
    for seed in range(PREFIX_SAMPLE_COUNT if rows.nnz else 0):
        offset, min_degree = sample_index(seed, rows.nnz), INFINITY
        row = search_indptr(rows.indptr, rows.row_count, offset + 1) - 1
        for _ in range(3):
            min_degree = min(min_degree, get_row_size(sampled_degrees.indptr, rows.indices[offset]))
            offset = offset + 1 if offset + 1 < rows.indptr[row + 1] else rows.indptr[row]
        degree_sum += min_degree
    cdef double sample_size = max(sampled_degrees.indptr[sampled_degrees.row_count], 1)
    cdef double degree = degree_sum / PREFIX_SAMPLE_COUNT * columns.nnz / sample_size
    # If even the prefix nodes have high degrees, the communities are alike, and many pairs pass the filters.
    return 1e5 + 0.25 * rows.nnz * degree * min(1 + degree / 15, 8)


@cython.final
cdef class MatchSamplingJob(Job):
    """Tests which of a few sampled rows have a similar match, in one pass over the columns without an index."""

    cdef BestMatchReducer reducer
    cdef Csr columns
    cdef int32_t[ROW_SAMPLE_COUNT] row_sizes
    cdef uint64_t* sample_bitmap  # The members of any sampled row.
    cdef uint16_t* row_masks  # For each node in sample_bitmap, a bit for each sampled row that contains it.
    cdef atomic[uint64_t] matched_mask

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t column, end = get_task_start_row(self.columns, task_index + 1, self.task_count)
        cdef const int32_t* members
        cdef int32_t size, max_overlap
        for column in range(get_task_start_row(self.columns, task_index, self.task_count), end):
            members = self.columns.indices + self.columns.indptr[column]
            size = get_row_size(self.columns.indptr, column)
            if size > 3 * MAX_SAMPLED_ROW_SIZE:
                continue
            max_overlap = count_members_in_bitmap(self.sample_bitmap, members, size)
            if max_overlap > 1 and 3 * max_overlap >= size:
                self.match_column(members, size)
            check_interrupt(context, size)
        return 0

    cdef void match_column(self, const int32_t* members, int32_t size) noexcept nogil:
        cdef int32_t[ROW_SAMPLE_COUNT] overlaps
        cdef Py_ssize_t j, k
        memset(overlaps, 0, sizeof(overlaps))
        for k in range(size):
            if has_bit(self.sample_bitmap, members[k]):
                for j in range(ROW_SAMPLE_COUNT):
                    overlaps[j] += self.row_masks[members[k]] >> j & 1
        for j in range(ROW_SAMPLE_COUNT):
            if overlaps[j] < 2 or self.matched_mask.load() >> j & 1:
                continue
            if self.reducer.compute_gain(self.row_sizes[j], size, overlaps[j]) >= self.reducer.similarity_threshold:
                self.matched_mask.fetch_or(<uint64_t>1 << j)


cdef double estimate_matched_fraction(BestMatchReducer reducer, Csr rows, Csr columns, int workers) except -1:
    """Return the fraction of the memberships of `rows` whose community has a similar match, from a sample."""
    cdef MatchSamplingJob job = MatchSamplingJob()
    cdef Py_ssize_t k, row, seed, sample_count = 0, node_count = max(rows.column_count, columns.column_count)
    job.reducer, job.columns = reducer, columns
    job.sample_bitmap = <uint64_t*>job.allocate_zeros(get_word_count(node_count) * sizeof(uint64_t))
    job.row_masks = <uint16_t*>job.allocate_zeros(node_count * sizeof(uint16_t))
    for seed in range(16 * ROW_SAMPLE_COUNT if rows.nnz else 0):
        row = search_indptr(rows.indptr, rows.row_count, sample_index(seed, rows.nnz) + 1) - 1
        if sample_count < ROW_SAMPLE_COUNT and 1 < get_row_size(rows.indptr, row) <= MAX_SAMPLED_ROW_SIZE:
            job.row_sizes[sample_count] = get_row_size(rows.indptr, row)
            set_bits(job.sample_bitmap, rows.indices + rows.indptr[row], job.row_sizes[sample_count])
            for k in range(rows.indptr[row], rows.indptr[row + 1]):
                job.row_masks[rows.indices[k]] |= 1 << sample_count
            sample_count += 1
    if not sample_count:
        return 1
    job.thread_count = get_thread_count(columns.nnz + 5.0 * columns.row_count, workers)
    job.task_count = job.get_task_count(0)
    job.run_phases()
    return <double>popcount(job.matched_mask.load()) / sample_count
