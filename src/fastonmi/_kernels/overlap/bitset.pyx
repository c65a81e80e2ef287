"""Counts overlaps by AND and popcount, for few and large communities."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from ..core.bitmap cimport get_word_count, set_bits
from ..core.cpu_dispatch cimport get_instruction_set
from ..core.csr cimport Csr, get_row_size
from ..core.memory cimport round_up_to_multiple
from ..core.parallel cimport ThreadContext, check_interrupt
from ..reducers.base cimport SparseAccumulator
from .base cimport OverlapCounter, estimate_members_cost, is_within_memory_budget

cdef enum:
    TILE_HEIGHT = 4  # The number of rows that count_tile_overlaps processes in one call.
    CACHE_LINE_BYTES = 64
    CACHE_LINE_WORDS = CACHE_LINE_BYTES // 8

cdef enum:
    FILL_COLUMNS_PHASE, COUNT_TILES_PHASE, PHASE_COUNT


cdef double estimate_bitset_cost(IncidenceMatrix rows, IncidenceMatrix columns, bint is_forced) except -1:
    cdef double word_count = get_word_count(max(rows.node_index_bound, columns.node_index_bound))
    if not (is_forced or is_within_memory_budget(columns.community_count * word_count, rows, columns)):
        return INFINITY
    cdef double clear_cost = 0.2 * word_count * (rows.community_count + columns.community_count)
    cdef double fill_cost = 0.5 * (rows.membership_count + columns.membership_count)
    cdef double pair_cost = 2 + get_instruction_set().word_cost * word_count
    cdef double count_cost = <double>rows.community_count * columns.community_count * pair_cost
    return estimate_members_cost(rows) + estimate_members_cost(columns) + clear_cost + fill_cost + count_cost


@cython.final
cdef class BitsetCounter(OverlapCounter):
    """Stores a bitset of every column, and builds the bitsets of the rows one tile at a time."""

    cdef Csr row_members, column_members
    cdef Py_ssize_t word_count
    cdef uint64_t* column_bitsets
    cdef uint64_t* tiles  # One per thread.
    cdef uint32_t* tile_counts

    cdef int prepare_buffers(self, int workers) except -1:
        cdef Py_ssize_t column_count = self.columns.community_count
        self.row_members, self.column_members = self.rows.get_members(workers), self.columns.get_members(workers)
        self.phase_count = PHASE_COUNT
        self.word_count = get_word_count(max(self.rows.node_index_bound, self.columns.node_index_bound))
        if self.word_count > CACHE_LINE_WORDS:
            self.word_count = round_up_to_multiple(self.word_count, CACHE_LINE_WORDS)
        cdef Py_ssize_t bitset_count = column_count + self.thread_count * TILE_HEIGHT
        cdef size_t address = <size_t>self.allocate(bitset_count * self.word_count * 8 + CACHE_LINE_BYTES)
        self.column_bitsets = <uint64_t*>round_up_to_multiple(address, CACHE_LINE_BYTES)
        self.tiles = self.column_bitsets + column_count * self.word_count
        self.tile_counts = <uint32_t*>self.allocate(self.thread_count * TILE_HEIGHT * column_count * sizeof(uint32_t))
        return 0

    cdef int begin_phase(self) except -1 nogil:
        if self.phase == FILL_COLUMNS_PHASE:
            self.task_count = self.columns.community_count // TILE_HEIGHT + 1
        else:
            self.task_count = self.rows.community_count // TILE_HEIGHT + 1
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        if self.phase == FILL_COLUMNS_PHASE:
            return self.fill_columns(task_index * TILE_HEIGHT, context)
        return self.count_tile(task_index * TILE_HEIGHT, context)

    cdef int fill_tile(self, uint64_t* tile, Csr members, Py_ssize_t first_row, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t row, size
        for row in range(first_row, min(first_row + TILE_HEIGHT, members.row_count)):
            size = get_row_size(members.indptr, row)
            set_bits(tile + (row - first_row) * self.word_count, members.indices + members.indptr[row], size)
            check_interrupt(context, size)
        return 0

    cdef int fill_columns(self, Py_ssize_t first_column, ThreadContext* context) except -1 nogil:
        cdef uint64_t* tile = self.column_bitsets + first_column * self.word_count
        memset(tile, 0, min(TILE_HEIGHT, self.columns.community_count - first_column) * self.word_count * 8)
        return self.fill_tile(tile, self.column_members, first_column, context)

    cdef int count_tile(self, Py_ssize_t first_row, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t row, column, word_count = self.word_count, column_count = self.columns.community_count
        cdef Py_ssize_t row_count = min(TILE_HEIGHT, self.rows.community_count - first_row)
        cdef uint64_t* tile = self.tiles + context.thread_index * TILE_HEIGHT * word_count
        cdef uint32_t* counts = self.tile_counts + context.thread_index * TILE_HEIGHT * column_count
        cdef uint64_t[TILE_HEIGHT] overlaps
        cdef SparseAccumulator accumulator = SparseAccumulator(NULL, 0, NULL, column_count)
        if row_count == 0:
            return 0
        memset(tile, 0, TILE_HEIGHT * word_count * 8)
        self.fill_tile(tile, self.row_members, first_row, context)
        for column in range(column_count):
            get_instruction_set().count_tile_overlaps(
                tile, self.column_bitsets + column * word_count, word_count, overlaps
            )
            for row in range(TILE_HEIGHT):
                counts[row * column_count + column] = overlaps[row]
            check_interrupt(context, word_count)
        for row in range(row_count):
            accumulator.counts = counts + row * column_count
            check_interrupt(context, self.reducer.add_row(first_row + row, &accumulator, context.thread_index))
        return 0
