"""Scans an inverted index of 32-node bit masks, for many communities that are near duplicates."""

from libc.string cimport memcpy, memset

from ..core.cpu_dispatch cimport get_instruction_set
from ..core.csr cimport allocate_csr, get_row_size
from ..core.memory cimport Arena
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context, get_chunk_start
from ..core.transpose cimport transpose_csr
from ..reducers.base cimport SparseAccumulator

cdef enum:
    POSTINGS_PER_BLOCK = 1024
    NO_GROUP = 0


cdef Csr assign_node_groups(Csr members):
    """Assign each node to the majority group of its first community, or to a new group if that has none."""
    cdef Csr result = allocate_csr(members.column_count, members.column_count, members.row_count + 1)
    cdef int32_t* node_groups = result.indices
    cdef Py_ssize_t row, k, vote_count
    cdef int32_t group
    cdef ThreadContext context = create_serial_context()
    with nogil:
        result.fill_unit_indptr()
        memset(node_groups, NO_GROUP, result.nnz * sizeof(int32_t))
        for row in range(members.row_count):
            group, vote_count = NO_GROUP, 0
            for k in range(members.indptr[row], members.indptr[row + 1]):  # The Boyer-Moore majority vote.
                group = group if vote_count else node_groups[members.indices[k]]
                vote_count += 2 * (group == node_groups[members.indices[k]]) - 1
            for k in range(members.indptr[row], members.indptr[row + 1]):
                if node_groups[members.indices[k]] == NO_GROUP:
                    node_groups[members.indices[k]] = row + 1 if group == NO_GROUP else group
            check_interrupt(&context, get_row_size(members.indptr, row))
    return result


cdef class PackedWordCounter(InvertedIndexCounter):
    """Gives adjacent bits to nodes that occur together, so that a community occupies few words."""

    cdef double pack_covers(self, int workers) except -1:
        """Build the packed rows and the inverted index, and return the nanoseconds that the scan will take."""
        cdef Csr column_members = self.columns.get_members(workers)
        cdef Csr group_members = transpose_csr(assign_node_groups(column_members), workers)
        cdef Arena scratch = Arena()
        cdef Py_ssize_t k, node_count = max(self.rows.node_index_bound, column_members.column_count)
        cdef Py_ssize_t word_count = column_members.column_count // 32 + 1
        cdef int32_t* bit_indices = <int32_t*>scratch.allocate(node_count * sizeof(int32_t))
        cdef uint32_t* masks
        memset(bit_indices, -1, node_count * sizeof(int32_t))
        for k in range(group_members.indptr[NO_GROUP + 1], group_members.nnz):
            bit_indices[group_members.indices[k]] = k
        self.row_members = self.pack_rows(self.rows.get_members(workers), bit_indices, word_count, &self.row_masks)
        cdef Csr column_words = self.pack_rows(column_members, bit_indices, word_count, &masks)
        self.inverted_index = transpose_csr(column_words, workers)

        cdef int32_t* cursors = <int32_t*>scratch.allocate(word_count * sizeof(int32_t))
        memcpy(cursors, self.inverted_index.indptr, word_count * sizeof(int32_t))
        self.column_masks = <uint32_t*>self.allocate(column_words.nnz * sizeof(uint32_t))
        for k in range(column_words.nnz):
            self.column_masks[cursors[column_words.indices[k]]] = masks[k]
            cursors[column_words.indices[k]] += 1
        cdef double posting_count = 0
        for k in range(self.row_members.nnz):
            posting_count += get_row_size(self.inverted_index.indptr, self.row_members.indices[k])
        return (1.2 + self.reducer.cost_per_candidate) * posting_count

    cdef Csr pack_rows(self, Csr members, const int32_t* bit_indices, Py_ssize_t word_count, uint32_t** masks):
        """Return the nonzero words of each row, and store their values in `masks`. A bit index of -1 drops a node."""
        cdef Csr result = allocate_csr(members.row_count, members.nnz, word_count)
        cdef uint32_t* bitmap = <uint32_t*>self.allocate_zeros(word_count * sizeof(uint32_t))
        cdef Py_ssize_t row, k, nnz = 0
        cdef int32_t bit_index
        cdef ThreadContext context = create_serial_context()
        masks[0] = <uint32_t*>self.allocate(members.nnz * sizeof(uint32_t))
        with nogil:
            for row in range(members.row_count):
                result.indptr[row] = nnz
                for k in range(members.indptr[row], members.indptr[row + 1]):
                    bit_index = bit_indices[members.indices[k]]
                    if bit_index >= 0:
                        result.indices[nnz] = bit_index >> 5
                        nnz += bitmap[bit_index >> 5] == 0
                        bitmap[bit_index >> 5] |= <uint32_t>1 << (bit_index & 31)
                for k in range(result.indptr[row], nnz):
                    masks[0][k], bitmap[result.indices[k]] = bitmap[result.indices[k]], 0
                check_interrupt(&context, get_row_size(members.indptr, row))
        result.nnz = nnz
        result.write_padding()
        return result

    cdef int prepare_buffers(self, int workers) except -1:
        if self.row_members is None:
            self.pack_covers(workers)
        return self.allocate_scratch(self.columns.community_count)

    cdef Py_ssize_t get_first_row(self, Py_ssize_t task_index) noexcept nogil:
        # A split by nnz would omit trailing rows that have no word.
        return get_chunk_start(self.row_members.row_count, task_index, self.task_count)

    cdef int count_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil:
        cdef SparseAccumulator accumulator = self.scratch[context.thread_index].accumulator
        cdef int32_t row_size = get_row_size(self.rows.indptr, row)
        cdef uint32_t old_count, candidate_threshold = accumulator.count_offset + self.reducer.get_min_overlap(row_size)
        cdef uint32_t[POSTINGS_PER_BLOCK] word_overlaps
        cdef const int32_t* postings
        cdef Py_ssize_t offset, begin, end, block_size, k
        accumulator.candidate_count = 0
        for offset in range(self.row_members.indptr[row], self.row_members.indptr[row + 1]):
            begin = self.inverted_index.indptr[self.row_members.indices[offset]]
            end = self.inverted_index.indptr[self.row_members.indices[offset] + 1]
            while begin < end:
                block_size, postings = min(POSTINGS_PER_BLOCK, end - begin), self.inverted_index.indices + begin
                memset(word_overlaps, 0, block_size * sizeof(uint32_t))
                get_instruction_set().add_masked_popcounts(
                    self.column_masks + begin, block_size, self.row_masks[offset], 0, word_overlaps
                )
                for k in range(block_size):
                    old_count = max(accumulator.counts[postings[k]], accumulator.count_offset)
                    accumulator.counts[postings[k]] = old_count + word_overlaps[k]
                    accumulator.candidate_columns[accumulator.candidate_count] = postings[k]
                    # The unsigned difference wraps around if the column is already a candidate.
                    accumulator.candidate_count += <uint32_t>(candidate_threshold - 1 - old_count) < word_overlaps[k]
                begin += block_size
                check_interrupt(context, block_size)
        check_interrupt(context, self.reducer.add_row(row, &accumulator, context.thread_index))
        self.scratch[context.thread_index].accumulator.count_offset += row_size
        return 0
