"""The incidence matrix of a validated cover, which relates community indices to node indices."""

cimport cython

from .bitmap cimport count_shared_bits, get_word_count, has_bit, popcount, set_bit
from .csr cimport get_row_size
from .memory cimport convert_to_array
from .parallel cimport ThreadContext, check_interrupt, create_serial_context
from .transpose cimport transpose_csr

import numpy as np


@cython.final
cdef class IncidenceMatrix(Arena):
    """An immutable cover with no empty community, no duplicate member, and all node indices below node_index_bound.

    A node is *covered* if it is in a community, and *listed* if it occurs in the input, with or without a community.
    input_indices maps each community index to its index in the input, or is None if no community was dropped.

    No kernel reads the following metadata, which replace_metadata changes in a shallow copy:

    - ids maps node indices to node IDs, or is None if each node index equals its ID.
    - community_names contains the names of all input communities, including empty ones, or is None.
    - positions is a NodePositions if the input has one entry per node, and None otherwise.
    """

    # members and inverted_index are built lazily. If threads build one concurrently, the first result is cached.

    cdef Csr get_cached_members(self):
        with cython.critical_section(self):
            return self.members

    cdef Csr get_cached_inverted_index(self):
        with cython.critical_section(self):
            return self.inverted_index

    cdef Csr get_members(self, int workers):
        cdef Csr new_members = None
        if self.get_cached_members() is None:
            new_members = transpose_csr(self.get_inverted_index(workers), workers)
        with cython.critical_section(self):
            if self.members is None:
                self.members = new_members
            return self.members

    cdef Csr get_inverted_index(self, int workers):
        cdef Csr new_inverted_index = None
        if self.get_cached_inverted_index() is None:
            new_inverted_index = transpose_csr(self.members, workers)
        with cython.critical_section(self):
            if self.inverted_index is None:
                self.inverted_index = new_inverted_index
            if self.needs_indptr:
                self.inverted_index.fill_unit_indptr()
                self.needs_indptr = False
            return self.inverted_index

    cdef int set_communities(self, int32_t* indptr, Py_ssize_t row_count) except -1:
        """Store indptr as the community offsets, and remove its empty rows in place."""
        cdef Py_ssize_t row_index, community_count = 0
        cdef int32_t max_community_size = 0
        cdef int32_t* input_indices
        for row_index in range(row_count):
            community_count += get_row_size(indptr, row_index) > 0
            max_community_size = max(max_community_size, get_row_size(indptr, row_index))
        self.indptr, self.membership_count = indptr, indptr[row_count]
        self.community_count, self.max_community_size = community_count, max_community_size
        if community_count < row_count:
            scratch = Arena()
            input_indices = <int32_t*>scratch.allocate((community_count + 1) * sizeof(int32_t))
            community_count = 0
            for row_index in range(row_count):
                input_indices[community_count], indptr[community_count] = row_index, indptr[row_index]
                community_count += get_row_size(indptr, row_index) > 0
            indptr[community_count] = self.membership_count
            self.input_indices = convert_to_array(input_indices, community_count, np.int32)
        return 0

    cdef int set_members(self, Csr members) except -1:
        """Store members as the community-by-node matrix, and remove its empty rows in place."""
        self.set_communities(members.indptr, members.row_count)
        self.members, self.node_index_bound = members, members.column_count
        members.row_count = self.community_count
        members.write_padding()
        return 0

    cdef int inherit_names(self, IncidenceMatrix source) except -1:
        """Copy community_names from source, from which this cover is derived, and compose the two input_indices."""
        self.community_names = source.community_names
        if source.input_indices is None:
            return 0
        if self.input_indices is None:
            self.input_indices = source.input_indices[:self.community_count]
        else:
            self.input_indices = source.input_indices[self.input_indices]
        return 0

    cdef void count_nodes(self) noexcept:
        """Set covered_node_count and node_count from the bitmaps. A NULL listed_bitmap defaults to covered_bitmap."""
        cdef Py_ssize_t word_count = get_word_count(self.node_index_bound)
        self.covered_node_count = count_shared_bits(self.covered_bitmap, self.covered_bitmap, word_count)
        if self.listed_bitmap == NULL:
            self.listed_bitmap, self.node_count = self.covered_bitmap, self.covered_node_count
        else:
            self.node_count = count_shared_bits(self.listed_bitmap, self.listed_bitmap, word_count)

    def replace_metadata(self, *, ids=..., community_names=..., input_indices=..., positions=...):
        """Return a shallow copy in which the specified attributes are replaced."""
        cdef IncidenceMatrix result = IncidenceMatrix.__new__(IncidenceMatrix)
        result.ids = self.ids if ids is ... else ids
        result.community_names = self.community_names if community_names is ... else community_names
        result.input_indices = self.input_indices if input_indices is ... else input_indices
        result.positions = self.positions if positions is ... else positions
        result.community_count = self.community_count
        result.membership_count = self.membership_count
        result.max_community_size = self.max_community_size
        result.node_index_bound = self.node_index_bound
        result.covered_node_count = self.covered_node_count
        result.node_count = self.node_count
        result.indptr = self.indptr
        result.covered_bitmap = self.covered_bitmap
        result.listed_bitmap = self.listed_bitmap
        with cython.critical_section(self):
            result.members = self.members
            result.inverted_index = self.inverted_index
            result.needs_indptr = self.needs_indptr
        result.blocks = self.blocks
        return result

    def has_overlap(self):
        """Return whether any node is in more than one community."""
        return has_overlap(self)

    def count_shared_nodes(self, IncidenceMatrix other_cover not None, int shift=0):
        """Return the number of nodes listed in both covers, with shift (-1, 0 or 1) added to other_cover's indices."""
        cdef Py_ssize_t word_count = get_word_count(min(self.node_index_bound, other_cover.node_index_bound))
        cdef Py_ssize_t k, shared_node_count = 0
        cdef uint64_t carry_bit
        if shift == 0:
            return count_shared_bits(self.listed_bitmap, other_cover.listed_bitmap, word_count)
        if shift < 0:
            return other_cover.count_shared_nodes(self, 1)
        for k in range(word_count):  # The last word has a padding bit, so the shift discards no set bit.
            carry_bit = other_cover.listed_bitmap[k - 1] >> 63 if k else 0
            shared_node_count += popcount(self.listed_bitmap[k] & (other_cover.listed_bitmap[k] << 1 | carry_bit))
        return shared_node_count

    cpdef Py_ssize_t get_min_node_index(self) noexcept:
        """Return the minimum index of a listed node, or node_index_bound if no node is listed."""
        cdef Py_ssize_t node_index = 0
        while node_index < self.node_index_bound and not has_bit(self.listed_bitmap, node_index):
            node_index += 1
        return node_index

    def get_node_bitmap(self, *, bint covered):
        """Return a copy of covered_bitmap if covered is true, and of listed_bitmap otherwise."""
        cdef const uint64_t* bitmap = self.covered_bitmap if covered else self.listed_bitmap
        return convert_to_array(bitmap, get_word_count(self.node_index_bound), np.uint64)

    def get_node_mask(self, *, bint covered):
        """Return a Boolean mask of the covered nodes if covered is true, and of the listed nodes otherwise."""
        bitmap_bytes = self.get_node_bitmap(covered=covered).view(np.uint8)
        return np.unpackbits(bitmap_bytes, count=self.node_index_bound, bitorder="little").view(bool)

    def get_sizes(self):
        """Return the community sizes as an int64 array."""
        return np.diff(convert_to_array(self.indptr, self.community_count + 1, np.int32)).astype(np.int64)

    def convert_to_csr_arrays(self):
        """Return copies of indptr and indices of the community-by-node matrix."""
        cdef Csr members = self.get_members(1)
        indptr = convert_to_array(members.indptr, members.row_count + 1, np.int32)
        return indptr, convert_to_array(members.indices, members.nnz, np.int32)

    def get_node_communities(self, int workers):
        """Return the concatenated posting lists of the inverted index, in order of node index."""
        cdef Csr inverted_index = self.get_inverted_index(workers)
        return convert_to_array(inverted_index.indices, inverted_index.nnz, np.int32)

    def get_community(self, Py_ssize_t community_index):
        """Return a copy of the node indices of the community at community_index."""
        cdef Csr members = self.get_members(1)
        if not 0 <= community_index < members.row_count:
            raise IndexError(f"community_index must be in range({members.row_count}); got {community_index}")
        cdef int32_t community_size = get_row_size(members.indptr, community_index)
        return convert_to_array(members.indices + members.indptr[community_index], community_size, np.int32)

    def remap_nodes(self, const int32_t[::1] node_map not None, Py_ssize_t node_index_bound, int workers):
        """Return a cover in which node index i becomes node_map[i], or is dropped if node_map[i] is negative.

        The nonnegative entries of node_map must be distinct and below node_index_bound.
        """
        max_node_index = np.max(node_map, initial=-1)
        if node_map.shape[0] < self.node_index_bound or max_node_index >= node_index_bound:
            raise ValueError(
                f"node_map must have at least {self.node_index_bound} entries, each below"
                f" node_index_bound={node_index_bound}; got {node_map.shape[0]} entries with maximum {max_node_index}"
            )
        cdef IncidenceMatrix result = IncidenceMatrix.__new__(IncidenceMatrix)
        cdef const int32_t* index_map = &node_map[0] if self.node_index_bound else NULL
        cdef Py_ssize_t node_index, bitmap_byte_count = get_word_count(node_index_bound) * sizeof(uint64_t)
        cdef ThreadContext context = create_serial_context()
        result.set_members(self.get_members(workers).map_indices(index_map, node_index_bound))
        result.covered_bitmap = <uint64_t*>result.allocate_zeros(bitmap_byte_count)
        result.listed_bitmap = <uint64_t*>result.allocate_zeros(bitmap_byte_count)
        with nogil:
            for node_index in range(self.node_index_bound):
                if node_map[node_index] >= 0 and has_bit(self.listed_bitmap, node_index):
                    set_bit(result.listed_bitmap, node_map[node_index])
                    if has_bit(self.covered_bitmap, node_index):
                        set_bit(result.covered_bitmap, node_map[node_index])
                check_interrupt(&context, 1)
        result.count_nodes()
        result.inherit_names(self)
        return result
