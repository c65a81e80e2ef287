"""A reducer that stores the nonzero cells of the contingency table."""

cimport cython
from libc.math cimport llrint, sqrt
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport sort

from ..core.csr cimport get_row_size
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context
from .base cimport Reducer, SparseAccumulator, get_candidate_column, get_overlap

import numpy as np


@cython.final
cdef class ContingencyTable(Reducer):
    """The cells with overlap**2 / (size_x * size_y) > threshold, in CSR format with the communities of x as rows.

    Construction takes two passes, so that the arrays have their exact size. If counting_pass is None, the reducer only
    computes indptr. If it is the result of that first pass, the reducer also fills columns and overlaps.
    """

    cdef bint is_fill_pass
    cdef double threshold
    cdef int32_t min_size_y  # A lower bound for the sizes of the communities of y.
    cdef readonly object indptr, columns, overlaps
    cdef int64_t[::1] indptr_view
    cdef int32_t[::1] column_view, overlap_view

    def __init__(
        self, IncidenceMatrix x not None, IncidenceMatrix y not None, double threshold,
        ContingencyTable counting_pass=None,
    ):
        self.x, self.y, self.threshold, self.needs_x_as_rows = x, y, threshold, True
        cdef Py_ssize_t column_index
        self.min_size_y = y.max_community_size
        for column_index in range(y.community_count):
            self.min_size_y = min(self.min_size_y, get_row_size(y.indptr, column_index))
        self.is_fill_pass = counting_pass is not None
        self.indptr = counting_pass.indptr if self.is_fill_pass else np.zeros(x.community_count + 1, np.int64)
        self.indptr_view = self.indptr
        self.column_view = self.columns = np.empty(self.indptr_view[x.community_count], np.int32)
        self.overlap_view = self.overlaps = np.empty(self.indptr_view[x.community_count], np.int32)

    cdef int32_t get_min_overlap(self, int32_t row_size) noexcept nogil:
        """Return a lower bound for the overlaps whose score is above threshold."""
        cdef double scaled_size = self.threshold * row_size
        cdef int32_t overlap = <int32_t>min(max(scaled_size, sqrt(scaled_size * self.min_size_y)), <double>row_size)
        overlap = max(overlap, 1)
        while self.threshold and overlap < row_size:
            if compute_overlap_score(overlap, row_size, max(overlap, self.min_size_y)) > self.threshold:
                break
            overlap += 1
        return overlap

    cdef Py_ssize_t add_row(
        self, Py_ssize_t row_index, const SparseAccumulator* overlaps, int thread_index
    ) noexcept nogil:
        cdef int64_t cell_index = self.indptr_view[row_index] if self.is_fill_pass else 0
        cdef int32_t column_index, overlap, size_x = get_row_size(self.x.indptr, row_index)
        cdef Py_ssize_t k
        # Cython 3.1.0 cannot resolve the overload of sort for a const-qualified field, so this copies the pointer.
        cdef int32_t* candidate_columns = overlaps.candidate_columns
        if self.is_fill_pass and candidate_columns != NULL:
            sort(candidate_columns, candidate_columns + overlaps.candidate_count)
        for k in range(overlaps.candidate_count):
            column_index = get_candidate_column(overlaps, k)
            overlap = get_overlap(overlaps, column_index)
            if self.threshold:
                if compute_overlap_score(overlap, size_x, get_row_size(self.y.indptr, column_index)) <= self.threshold:
                    continue
            if overlap and self.is_fill_pass:
                self.column_view[cell_index], self.overlap_view[cell_index] = column_index, overlap
            cell_index += overlap > 0
        if not self.is_fill_pass:
            self.indptr_view[row_index + 1] = cell_index
        return overlaps.candidate_count

    cdef void merge_results(self) noexcept nogil:
        cdef Py_ssize_t row_index
        if not self.is_fill_pass:
            for row_index in range(self.x.community_count):
                self.indptr_view[row_index + 1] += self.indptr_view[row_index]

    def compute_scaled_scores(self, double scale):
        """Return the overlap score of each cell, multiplied by scale and rounded to the nearest integer."""
        scores = np.empty(len(self.columns), np.int64)
        cdef int64_t[::1] score_view = scores
        cdef Py_ssize_t row_index, cell_index
        cdef int32_t size_x, size_y
        cdef double overlap_score
        cdef ThreadContext context = create_serial_context()
        with nogil:
            for row_index in range(self.x.community_count):
                size_x = get_row_size(self.x.indptr, row_index)
                for cell_index in range(self.indptr_view[row_index], self.indptr_view[row_index + 1]):
                    size_y = get_row_size(self.y.indptr, self.column_view[cell_index])
                    overlap_score = compute_overlap_score(self.overlap_view[cell_index], size_x, size_y)
                    score_view[cell_index] = llrint(overlap_score * scale)
                check_interrupt(&context, self.indptr_view[row_index + 1] - self.indptr_view[row_index])
        return scores
