from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic
from libcpp.vector cimport vector

from .memory cimport Arena


cdef enum:
    INTERRUPT_CHECK_INTERVAL_STEPS = 1 << 18


cdef struct ThreadContext:
    int thread_index  # The index of this thread's scratch buffers in the job.
    bint is_calling_thread  # Only the calling thread handles signals and reports progress.
    atomic[int]* cancellation_flag  # Set if any thread of the job fails. NULL in a serial context.
    int64_t step_count, last_checked_step_count
    double next_signal_check_seconds


cdef struct ThreadSlices:
    char* address  # Of the slice of thread 0. The slices of the other threads follow it.
    Py_ssize_t byte_count  # Of one slice.


cdef class Job(Arena):
    cdef int thread_count, phase, phase_count
    cdef Py_ssize_t task_count
    cdef atomic[Py_ssize_t] next_task_index
    cdef atomic[int] cancellation_flag
    cdef atomic[int64_t] step_count  # The total of the steps passed to check_interrupt.
    cdef atomic[int] started_worker_count  # The number of worker threads in phase 0, excluding the calling thread.
    cdef object progress_callback  # The callback of the thread that created the job, or None.
    cdef double progress_start_seconds  # The monotonic time of the first task, if progress_callback is set.
    cdef vector[ThreadSlices] uncleared_slices
    cdef void* allocate_thread_zeros(self, Py_ssize_t byte_count) except NULL
    cdef void clear_thread_slices(self, int thread_index) noexcept nogil
    cdef int report_progress(self, Py_ssize_t task_index) except -1 nogil
    cdef int begin_phase(self) except -1 nogil
    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil
    cdef int run_phases(self) except -1
    cdef int run_phases_serially(self, ThreadContext* context) except -1 nogil
    cdef int run_parallel_phase(self) except -1
    cdef int drain_task_queue(self, int thread_index) except -1 nogil
    cdef Py_ssize_t get_task_count(self, Py_ssize_t item_count) noexcept nogil
    cdef Py_ssize_t get_uneven_task_count(self) noexcept nogil


cpdef int get_thread_count(double cost_nanoseconds, int workers) except -1
cdef int raise_if_interrupted(ThreadContext* context) except -1 nogil


cdef inline int check_interrupt(ThreadContext* context, int64_t step_count) except -1 nogil:
    """Add step_count to context, and periodically raise if a signal handler raises or the job is canceled."""
    context.step_count += step_count
    cdef bint is_check_due = context.step_count > context.last_checked_step_count + INTERRUPT_CHECK_INTERVAL_STEPS
    return raise_if_interrupted(context) if is_check_due else 0


cdef inline Py_ssize_t get_chunk_start(
    Py_ssize_t item_count, Py_ssize_t chunk_index, Py_ssize_t chunk_count
) noexcept nogil:
    """Return the first item index of a chunk, when item_count items are split evenly into chunk_count chunks."""
    return <int64_t>item_count * chunk_index // chunk_count


cdef inline ThreadContext create_serial_context() noexcept nogil:
    """Return a context for single-threaded execution on the calling thread."""
    return ThreadContext(0, True, NULL, 0, 0, 0)
