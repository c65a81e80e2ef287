cdef inline double compute_overlap_score(double overlap, double size_x, double size_y) noexcept nogil:
    return overlap * overlap / (size_x * size_y)
