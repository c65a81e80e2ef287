"""The base class of counters. A counter computes overlaps one row at a time, and passes them to a Reducer."""


cdef class OverlapCounter(Job):
    cdef int prepare_buffers(self, int workers) except -1:
        """Allocate memory, and set `phase_count` and `task_count`."""
        raise NotImplementedError
