"""Copies and validates unchecked integers. All other kernels use an IncidenceMatrix without bounds checks."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset
from libcpp.atomic cimport atomic

from ..core.bitmap cimport clear_bitmap, count_shared_bits, get_word_count, has_bit, set_bit, set_bits
from ..core.csr cimport Csr, allocate_csr, get_task_start_row
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport MAX_COUNT, Arena
from ..core.parallel cimport Job, ThreadContext, check_interrupt, get_chunk_start, get_thread_count
from .flatten cimport RaggedArray, get_dense_id_bound

cdef enum:
    COPY_PHASE = 0
    SCAN_PHASE = 1

ctypedef fused Integer:
    int32_t
    int64_t


cdef inline int64_t copy_values(const Integer* values, int32_t* output, Py_ssize_t value_count) noexcept nogil:
    """Copy values to output and return their bitwise OR.

    The OR is negative if any value is negative. Otherwise it is an upper bound that is cheaper than the maximum.
    """
    cdef Integer value, value_bound = 0
    cdef Py_ssize_t k
    for k in range(value_count):
        value = values[k]
        value_bound |= value
        output[k] = <int32_t>value
    return value_bound


cdef class ValidationJob(Job):
    """Copies the values of ragged to csr, and scans the copy if the values are dense enough to be array indices."""

    cdef RaggedArray ragged
    cdef Csr csr
    cdef int64_t* chunk_bounds  # The result of copy_values for each chunk.
    cdef Py_ssize_t chunk_count
    cdef bint is_dense

    cdef int validate_values(self, RaggedArray ragged, Py_ssize_t row_count, int workers) except -1:
        """Run both phases. If the values are not dense, factorize them and repeat."""
        self.ragged = ragged
        self.csr = allocate_csr(row_count, ragged.size, 0)
        self.thread_count = get_thread_count(0.5 * ragged.size, workers)
        self.phase_count = 2
        self.chunk_count = self.get_task_count(ragged.size)
        self.chunk_bounds = <int64_t*>self.allocate(self.chunk_count * sizeof(int64_t))
        self.run_phases()
        if not self.is_dense:
            ragged.factorize_values_inplace()
            self.run_phases()
        return 0

    cdef int begin_phase(self) except -1 nogil:
        cdef int64_t value_bound = 0
        cdef Py_ssize_t k, id_count
        if self.phase == COPY_PHASE:
            self.task_count = self.chunk_count
            return 0
        for k in range(self.task_count):
            value_bound |= self.chunk_bounds[k]
        with gil:
            if self.ragged.ids is None:
                self.is_dense = 0 <= value_bound < min(get_dense_id_bound(self.ragged.size), MAX_COUNT)
            else:
                id_count = len(self.ragged.ids)
                if not 0 <= value_bound < max(2 * id_count, 1):
                    raise ValueError(f"values must be indices into {id_count} IDs; got a bitwise OR of {value_bound}")
                value_bound = max(value_bound, id_count - 1)
                self.is_dense = True
            if self.is_dense:
                self.csr.column_count = value_bound + 1
                self.allocate_output()
            else:
                self.task_count = 0
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t start = get_chunk_start(self.ragged.size, task_index, self.task_count)
        cdef Py_ssize_t chunk_size = get_chunk_start(self.ragged.size, task_index + 1, self.task_count) - start
        cdef int32_t* output = self.csr.indices + start
        if self.phase == SCAN_PHASE:
            self.scan_chunk(task_index, start, chunk_size, context.thread_index)
        elif self.ragged.is_int64:
            self.chunk_bounds[task_index] = copy_values(<const int64_t*>self.ragged.values + start, output, chunk_size)
        else:
            self.chunk_bounds[task_index] = copy_values(<const int32_t*>self.ragged.values + start, output, chunk_size)
        return check_interrupt(context, chunk_size)

    cdef int allocate_output(self) except -1:
        """Allocate the buffers that scan_chunk writes to."""
        raise NotImplementedError

    cdef void scan_chunk(
        self, Py_ssize_t task_index, Py_ssize_t start, Py_ssize_t chunk_size, int thread_index
    ) noexcept nogil:
        """Process one chunk of csr.indices in SCAN_PHASE."""
        pass


cdef inline bint update_row_tags(
    const int32_t* nodes, Py_ssize_t node_count, uint16_t* row_tags, uint16_t row_tag
) noexcept nogil:
    """Set row_tags of nodes to row_tag. Return whether a node already had that tag, so that it may be a duplicate."""
    cdef Py_ssize_t k
    cdef bint has_collision = False
    for k in range(node_count):
        has_collision |= row_tags[nodes[k]] == row_tag
        row_tags[nodes[k]] = row_tag
    return has_collision


@cython.final
cdef class CommunityValidationJob(ValidationJob):
    """Computes the bitmap of covered nodes, and removes duplicate members within each community."""

    cdef uint64_t* bitmaps  # Two per thread: the covered nodes, and the members of the current community.
    cdef uint16_t* row_tags  # Per thread and node: the index of the last row that contained the node, modulo 2**16.
    cdef char* has_row_tags  # Per thread. row_tags is initialized lazily, because sorted input never accesses it.
    cdef Py_ssize_t word_count
    cdef atomic[int] has_duplicates

    cdef int allocate_output(self) except -1:
        memcpy(self.csr.indptr, self.ragged.indptr, self.ragged.row_count * sizeof(int32_t))
        self.word_count = get_word_count(self.csr.column_count)
        self.thread_count = min(self.thread_count, 2 + 8 * self.csr.nnz // (self.csr.column_count + 1))
        self.bitmaps = <uint64_t*>self.allocate_thread_zeros(2 * self.word_count * sizeof(uint64_t))
        self.row_tags = <uint16_t*>self.allocate(self.thread_count * self.csr.column_count * sizeof(uint16_t))
        self.has_row_tags = <char*>self.allocate_zeros(self.thread_count)
        return 0

    cdef void scan_chunk(
        self, Py_ssize_t task_index, Py_ssize_t start, Py_ssize_t chunk_size, int thread_index
    ) noexcept nogil:
        cdef Py_ssize_t start_row = get_task_start_row(self.csr, task_index, self.task_count)
        cdef Py_ssize_t end_row = get_task_start_row(self.csr, task_index + 1, self.task_count)
        cdef const int32_t* indptr = self.csr.indptr
        cdef uint64_t* covered_bitmap = self.bitmaps + thread_index * 2 * self.word_count
        cdef bint is_sorted = self.has_sorted_rows(start_row, end_row)
        cdef Py_ssize_t row_index, initial_bit_count = 0, nnz = indptr[end_row] - indptr[start_row]
        # If each member sets a new bit, as in a partition, the rows have no duplicates.
        cdef bint use_popcount = not is_sorted and 2 * self.word_count < nnz <= self.csr.column_count
        if use_popcount and self.task_count > 1:
            initial_bit_count = count_shared_bits(covered_bitmap, covered_bitmap, self.word_count)
        set_bits(covered_bitmap, self.csr.indices + indptr[start_row], nnz)
        if is_sorted:
            return
        if use_popcount:
            if count_shared_bits(covered_bitmap, covered_bitmap, self.word_count) == initial_bit_count + nnz:
                return
        cdef uint16_t* row_tags = self.row_tags + thread_index * self.csr.column_count
        if not self.has_row_tags[thread_index]:
            self.has_row_tags[thread_index] = True
            memset(row_tags, 0xFF, self.csr.column_count * sizeof(uint16_t))
        for row_index in range(start_row, end_row):
            if update_row_tags(
                self.csr.indices + indptr[row_index], indptr[row_index + 1] - indptr[row_index], row_tags, row_index
            ):
                self.remove_duplicates(indptr[row_index], indptr[row_index + 1], covered_bitmap + self.word_count)

    cdef bint has_sorted_rows(self, Py_ssize_t start_row, Py_ssize_t end_row) noexcept nogil:
        """Return whether each row in [start_row, end_row) is strictly increasing."""
        cdef const int32_t* indptr = self.csr.indptr
        cdef const int32_t* indices = self.csr.indices
        cdef Py_ssize_t k, row_index
        cdef uint32_t descent_count = 0
        # One comparison in each of the first rows detects most unsorted input.
        for row_index in range(start_row, min(start_row + 8, end_row)):
            if (
                indptr[row_index + 1] - indptr[row_index] > 2
                and indices[indptr[row_index] + 1] >= indices[indptr[row_index] + 2]
            ):
                return False
        for k in range(indptr[start_row] + 1, indptr[end_row]):
            descent_count += indices[k] <= indices[k - 1]
        # Subtract the descents at row boundaries.
        for row_index in range(start_row + 1, end_row):
            if indptr[start_row] < indptr[row_index] < indptr[row_index + 1]:
                descent_count -= indices[indptr[row_index]] <= indices[indptr[row_index] - 1]
        return descent_count == 0

    cdef void remove_duplicates(self, Py_ssize_t start, Py_ssize_t end, uint64_t* member_bitmap) noexcept nogil:
        """Compact csr.indices[start:end] to its unique values, and fill the remainder with -1."""
        cdef int32_t* indices = self.csr.indices
        cdef Py_ssize_t k, unique_end = start
        cdef int32_t node_index
        for k in range(start, end):
            node_index = indices[k]
            if not has_bit(member_bitmap, node_index):
                set_bit(member_bitmap, node_index)
                indices[unique_end] = node_index
                unique_end += 1
        clear_bitmap(member_bitmap, indices + start, unique_end - start)
        for k in range(unique_end, end):
            indices[k] = -1
        if unique_end < end:
            self.has_duplicates.store(True)


cdef Py_ssize_t get_bit_length(const uint64_t* bitmap, Py_ssize_t max_length) noexcept:
    """Return the index of the highest set bit plus one, which must be at most max_length, or 0 if no bit is set."""
    cdef Py_ssize_t length = max_length
    while length and not bitmap[(length - 1) // 64]:
        length = (length - 1) // 64 * 64
    while length and not has_bit(bitmap, length - 1):
        length -= 1
    return length


def validate_communities(RaggedArray ragged not None, int workers, bint last_row_lists_nodes=False):
    """Return the cover whose communities are the rows of ragged.

    If last_row_lists_nodes is true, the last row is not a community, but lists nodes that belong to the cover.
    """
    cdef CommunityValidationJob job = CommunityValidationJob.__new__(CommunityValidationJob)
    job.validate_values(ragged, ragged.row_count, workers)
    cdef Csr members = job.csr
    cdef Py_ssize_t k, thread_index, word_count = job.word_count
    cdef uint64_t* node_bitmap = job.bitmaps
    if job.has_duplicates.load():
        members.drop_negative_indices()
    for thread_index in range(1, job.thread_count):
        for k in range(word_count):
            node_bitmap[k] |= node_bitmap[thread_index * 2 * word_count + k]
    members.column_count = get_bit_length(node_bitmap, members.column_count)

    cdef IncidenceMatrix cover = IncidenceMatrix.__new__(IncidenceMatrix)
    cdef Py_ssize_t byte_count = get_word_count(members.column_count) * sizeof(uint64_t)
    cover.covered_bitmap = <uint64_t*>memcpy(cover.allocate(byte_count), node_bitmap, byte_count)
    if last_row_lists_nodes and members.row_count:
        members.row_count -= 1
        members.nnz = members.indptr[members.row_count]
        cover.listed_bitmap = cover.covered_bitmap
        cover.covered_bitmap = <uint64_t*>cover.allocate_zeros(byte_count)
        set_bits(cover.covered_bitmap, members.indices, members.nnz)
    cover.ids = ragged.ids
    cover.set_members(members)
    cover.count_nodes()
    return cover


@cython.final
cdef class LabelValidationJob(ValidationJob):
    """Counts the nodes with each label."""

    cdef int32_t* community_sizes  # One array per thread, at multiples of thread_stride.
    cdef Py_ssize_t thread_stride

    cdef int allocate_output(self) except -1:
        self.thread_stride = self.csr.column_count + 16  # The padding of one cache line prevents false sharing.
        self.thread_count = min(self.thread_count, 1 + self.csr.nnz // self.thread_stride)
        self.community_sizes = <int32_t*>self.allocate_thread_zeros(self.thread_stride * sizeof(int32_t))
        return 0

    cdef void scan_chunk(
        self, Py_ssize_t task_index, Py_ssize_t start, Py_ssize_t chunk_size, int thread_index
    ) noexcept nogil:
        cdef int32_t* community_sizes = self.community_sizes + thread_index * self.thread_stride
        cdef const int32_t* labels = self.csr.indices
        cdef Py_ssize_t node_index
        for node_index in range(start, start + chunk_size):
            community_sizes[labels[node_index]] += 1


def validate_labels(RaggedArray ragged not None, find_ignored_labels, int workers):
    """Return the cover in which the label of node k is value k of ragged. A node with an ignored label is uncovered.

    find_ignored_labels(ragged.ids, label_count) must return the indices of the ignored labels, each below label_count.
    """
    cdef LabelValidationJob job = LabelValidationJob.__new__(LabelValidationJob)
    job.validate_values(ragged, ragged.size, workers)
    cdef Csr inverted_index = job.csr
    cdef Py_ssize_t label, thread_index, label_count = inverted_index.column_count
    cdef int32_t* community_sizes = job.community_sizes
    for thread_index in range(1, job.thread_count):
        for label in range(label_count):
            community_sizes[label] += community_sizes[thread_index * job.thread_stride + label]
    for label in find_ignored_labels(ragged.ids, label_count):
        if 0 <= label < label_count:
            community_sizes[label] = 0
    cdef IncidenceMatrix cover = build_from_inverted_index(inverted_index, community_sizes, True)
    cover.community_names = ragged.ids
    return cover


cdef IncidenceMatrix build_from_inverted_index(
    Csr inverted_index, const int32_t* community_sizes, bint has_one_label_per_node
):
    """Return the cover of inverted_index, without the communities whose entry in community_sizes is 0.

    No row may contain duplicates. If has_one_label_per_node is true, inverted_index.indptr may be uninitialized.
    """
    cdef Py_ssize_t label, label_count = inverted_index.column_count
    while label_count and community_sizes[label_count - 1] == 0:
        label_count -= 1
    cdef IncidenceMatrix cover = IncidenceMatrix.__new__(IncidenceMatrix)
    cdef int32_t* indptr = <int32_t*>cover.allocate((label_count + 1) * sizeof(int32_t))
    indptr[0] = 0
    for label in range(label_count):
        indptr[label + 1] = indptr[label] + community_sizes[label]
    cover.set_communities(indptr, label_count)
    cover.needs_indptr = has_one_label_per_node
    if cover.community_count < label_count or cover.membership_count < inverted_index.nnz:
        if has_one_label_per_node:
            inverted_index.fill_unit_indptr()
        cover.needs_indptr = False
        inverted_index = drop_empty_communities(inverted_index, community_sizes)
    inverted_index.column_count = cover.community_count
    cover.inverted_index = inverted_index
    cover.node_index_bound = inverted_index.row_count
    build_node_bitmaps(cover, has_one_label_per_node and cover.membership_count == cover.node_index_bound)
    return cover


cdef Csr drop_empty_communities(Csr inverted_index, const int32_t* community_sizes):
    cdef Arena scratch = Arena()
    cdef int32_t* label_map = <int32_t*>scratch.allocate(inverted_index.column_count * sizeof(int32_t))
    cdef Py_ssize_t label, community_count = 0
    for label in range(inverted_index.column_count):
        label_map[label] = community_count if community_sizes[label] else -1
        community_count += community_sizes[label] > 0
    return inverted_index.map_indices(label_map, community_count)


cdef int build_node_bitmaps(IncidenceMatrix cover, bint is_fully_covered) except -1:
    """Set listed_bitmap to all nodes below node_index_bound, and covered_bitmap to those with a community."""
    cdef Py_ssize_t k, node_index, byte_count = get_word_count(cover.node_index_bound) * sizeof(uint64_t)
    cdef const int32_t* indptr = cover.inverted_index.indptr
    cdef uint64_t word
    cover.covered_bitmap = cover.listed_bitmap = <uint64_t*>cover.allocate_zeros(byte_count)
    memset(cover.listed_bitmap, 0xFF, cover.node_index_bound // 8)
    for node_index in range(cover.node_index_bound // 8 * 8, cover.node_index_bound):
        set_bit(cover.listed_bitmap, node_index)
    if not is_fully_covered:
        cover.covered_bitmap = <uint64_t*>cover.allocate_zeros(byte_count)
        for k in range(get_word_count(cover.node_index_bound)):
            word = 0
            for node_index in reversed(range(64 * k, min(64 * k + 64, cover.node_index_bound))):
                word = 2 * word + (indptr[node_index] < indptr[node_index + 1])
            cover.covered_bitmap[k] = word
    cover.count_nodes()
    return 0
