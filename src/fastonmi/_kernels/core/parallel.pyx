"""Fork-join parallelism on native threads that run without the GIL and support KeyboardInterrupt.

Worker threads terminate with each phase, because a persistent thread pool or OpenMP would deadlock after fork. They
bypass the threading module, because gevent monkeypatches it.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from cpython.time cimport monotonic
from libc.string cimport memset

from .tuning cimport tuning

import os
from mmap import ACCESS_COPY, mmap

from .cpu_quota import find_cpu_limit

try:
    import resource
except ImportError:  # The resource module is unavailable on Windows.
    resource = None

cdef enum:
    SIGNAL_CHECK_INTERVAL_MICROSECONDS = 30_000
    # This covers a thread's stack and malloc arena, and the allocations of other threads during its startup.
    RESERVED_BYTES_PER_THREAD = 1 << 28

cdef double PROGRESS_DELAY_SECONDS = 0.5
cdef double SPIN_WAIT_SECONDS = 1e-4
cdef double JOIN_SIGNAL_CHECK_DELAY_SECONDS = 0.01
cdef str PROGRESS_CALLBACK_KEY = "fastonmi.progress_callback"


cdef extern from "<exception>" namespace "std" nogil:
    int uncaught_exceptions()


cdef extern from "Python.h":
    PyObject* PyThreadState_GetDict()


cdef extern from "pythread.h":
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long timeout_microseconds, int is_interruptible) nogil
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)


cdef int uncaught_exception_count  # The write to this variable prevents the compiler from eliminating the call below.


cdef inline void initialize_exception_state() noexcept nogil:
    """Allocate this thread's C++ exception state. glibc allocates it on first use, and aborts if that fails."""
    global uncaught_exception_count
    if uncaught_exceptions():
        uncaught_exception_count += 1


cdef bint has_memory_for_threads(Py_ssize_t thread_count) except -1:
    """Return whether the memory limits allow thread_count more threads.

    A thread that fails to allocate its thread-local state aborts the process, so this check must precede its creation.
    """
    if resource is None or thread_count < 1:
        return True
    address_space_limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    data_segment_limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    if address_space_limit == data_segment_limit == resource.RLIM_INFINITY:
        return True
    try:
        mmap(-1, thread_count * <Py_ssize_t>RESERVED_BYTES_PER_THREAD, access=ACCESS_COPY).close()
    except (OSError, MemoryError):
        return False
    return True


def get_default_thread_count():
    """Return the number of CPUs available to this process, capped at its cgroup quota and at OMP_NUM_THREADS."""
    if hasattr(os, "process_cpu_count"):
        cpu_count = os.process_cpu_count() or 1
    elif hasattr(os, "sched_getaffinity"):
        cpu_count = len(os.sched_getaffinity(0))
    else:
        cpu_count = os.cpu_count() or 1
    cpu_count = min(cpu_count, find_cpu_limit() or cpu_count)
    # OMP_NUM_THREADS is a comma-separated list with one value per nesting level.
    omp_thread_limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cpu_count, int(omp_thread_limit) or cpu_count) if omp_thread_limit.isdecimal() else cpu_count


cpdef int get_thread_count(double cost_nanoseconds, int workers) except -1:
    """Return the thread count for a job of cost_nanoseconds, capped at workers, or at the default if workers is 0."""
    if cost_nanoseconds < 2 * tuning.min_nanoseconds_per_thread:
        return 1
    cdef double max_thread_count = workers or get_default_thread_count()
    return <int>min(max_thread_count, cost_nanoseconds / tuning.min_nanoseconds_per_thread)


cdef dict get_thread_local_storage():
    """Return the interpreter's dictionary for the current thread, which is faster to access than a threading.local."""
    cdef PyObject* storage = PyThreadState_GetDict()
    if storage == NULL:
        raise MemoryError
    return <dict>storage


def set_progress_callback(callback):
    """Set the progress callback of the jobs that the current thread creates, or remove it if callback is None.

    After PROGRESS_DELAY_SECONDS, a job calls callback with its completed fraction before each task of this thread.
    """
    get_thread_local_storage()[PROGRESS_CALLBACK_KEY] = callback


class JobCancelled(Exception):
    """Unwinds the stack of a thread after another thread of the same job has failed."""


cdef int raise_if_interrupted(ThreadContext* context) except -1 nogil:
    context.last_checked_step_count = context.step_count
    if context.cancellation_flag != NULL and context.cancellation_flag.load():
        with gil:
            raise JobCancelled
    cdef double current_seconds = monotonic() if context.is_calling_thread else 0
    # Acquiring the GIL can block, so signal checks are rate-limited.
    if current_seconds > context.next_signal_check_seconds:
        if context.next_signal_check_seconds:
            with gil:
                PyErr_CheckSignals()
        context.next_signal_check_seconds = current_seconds + SIGNAL_CHECK_INTERVAL_MICROSECONDS * 1e-6
    return 0


cdef class Job(Arena):
    """A computation in phases. The tasks of a phase are independent, and a barrier separates consecutive phases."""

    def __cinit__(self):
        self.thread_count = self.task_count = self.phase_count = 1
        self.progress_callback = get_thread_local_storage().get(PROGRESS_CALLBACK_KEY)
        initialize_exception_state()

    cdef void* allocate_thread_zeros(self, Py_ssize_t byte_count) except NULL:
        """Allocate one slice of byte_count bytes per thread. Each thread clears its slice when the next phase starts.

        Clearing all slices here would take serial time in proportion to thread_count, which must not change afterward.
        """
        if self.thread_count == 1:
            return self.allocate_zeros(byte_count)
        cdef char* address = <char*>self.allocate(self.thread_count * byte_count)
        self.uncleared_slices.push_back(ThreadSlices(address, byte_count))
        return address

    cdef void clear_thread_slices(self, int thread_index) noexcept nogil:
        cdef ThreadSlices slices
        for slices in self.uncleared_slices:
            memset(slices.address + thread_index * slices.byte_count, 0, slices.byte_count)

    cdef int begin_phase(self) except -1 nogil:
        """Run the serial setup of self.phase. An override may set self.task_count."""
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef Py_ssize_t get_task_count(self, Py_ssize_t item_count) noexcept nogil:
        """Return a task count that balances the load and limits each task to about 2**20 items."""
        return (8 * self.thread_count if self.thread_count > 1 else 1) + (item_count >> 20)

    cdef Py_ssize_t get_uneven_task_count(self) noexcept nogil:
        """Return a task count that balances the load if chunks of equal size vary widely in cost."""
        return 32 * self.thread_count if self.thread_count > 1 or self.progress_callback is not None else 1

    cdef int report_progress(self, Py_ssize_t task_index) except -1 nogil:
        if self.progress_callback is None:
            return 0
        self.progress_start_seconds = self.progress_start_seconds or monotonic()
        if monotonic() > self.progress_start_seconds + PROGRESS_DELAY_SECONDS:
            with gil:
                self.progress_callback((self.phase + <double>task_index / self.task_count) / self.phase_count)
        return 0

    cdef int run_phases(self) except -1:
        cdef ThreadContext context = create_serial_context()
        if self.thread_count == 1:
            with nogil:
                self.run_phases_serially(&context)
            self.step_count.store(context.step_count)
            return 0
        for self.phase in range(self.phase_count):
            with nogil:
                self.begin_phase()
            self.run_parallel_phase()
        return 0

    cdef int run_phases_serially(self, ThreadContext* context) except -1 nogil:
        """Run all phases on the current thread."""
        cdef Py_ssize_t task_index
        for self.phase in range(self.phase_count):
            self.begin_phase()
            for task_index in range(self.task_count):
                if context.is_calling_thread:
                    self.report_progress(task_index)
                self.run_task(task_index, context)
        return 0

    cdef int run_parallel_phase(self) except -1:
        """Run the tasks of self.phase on the calling thread and on worker threads, and propagate any exception."""
        cdef WorkerThread worker
        cdef Py_ssize_t worker_count = min(self.thread_count, self.task_count) - 1
        while not has_memory_for_threads(worker_count):
            worker_count //= 2
        cdef list worker_threads = [WorkerThread(self, 1 + k) for k in range(worker_count)]
        cdef int idle_thread_index
        for idle_thread_index in range(1 + len(worker_threads), self.thread_count):
            self.clear_thread_slices(idle_thread_index)
        self.next_task_index.store(0)
        try:
            for worker in worker_threads:
                worker.start_thread()
            with nogil:
                self.drain_task_queue(0)
            for worker in worker_threads:
                worker.join_thread(is_interruptible=True)
        except JobCancelled:
            pass
        finally:
            self.cancellation_flag.store(True)
            for worker in worker_threads:
                worker.join_thread(is_interruptible=False)
            self.cancellation_flag.store(False)
            self.uncleared_slices.clear()
        for worker in worker_threads:
            if worker.exception is not None:
                raise worker.exception
        return PyErr_CheckSignals()

    cdef int drain_task_queue(self, int thread_index) except -1 nogil:
        """Run unclaimed tasks of self.phase until none remains or the job is canceled."""
        cdef ThreadContext context = ThreadContext(thread_index, thread_index == 0, &self.cancellation_flag, 0, 0, 0)
        self.clear_thread_slices(thread_index)
        cdef Py_ssize_t task_index = self.next_task_index.fetch_add(1)
        while task_index < self.task_count and not self.cancellation_flag.load():
            if context.is_calling_thread:
                self.report_progress(task_index)
            self.run_task(task_index, &context)
            task_index = self.next_task_index.fetch_add(1)
        self.step_count.fetch_add(context.step_count)
        return 0


@cython.final
cdef class WorkerThread:
    """A native thread that runs job.drain_task_queue."""

    cdef Job job
    cdef int thread_index
    cdef PyThread_type_lock completion_lock  # Locked from start_thread until the thread finishes.
    cdef object exception

    def __cinit__(self, Job job, int thread_index):
        self.job, self.thread_index, self.completion_lock = job, thread_index, PyThread_allocate_lock()
        if self.completion_lock == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.completion_lock != NULL:
            PyThread_free_lock(self.completion_lock)

    cdef void start_thread(self) noexcept:
        PyThread_acquire_lock(self.completion_lock, WAIT_LOCK)
        if PyThread_start_new_thread(run_worker_thread, <void*>self) == <unsigned long>-1:
            # Thread creation failed, which is not an error: the other threads drain the task queue.
            self.job.clear_thread_slices(self.thread_index)
            PyThread_release_lock(self.completion_lock)

    cdef int join_thread(self, bint is_interruptible) except -1:
        # Spin before blocking, because the typical wait is shorter than the wake-up latency of a blocked thread.
        cdef double spin_deadline = monotonic() + SPIN_WAIT_SECONDS
        cdef long long timeout_microseconds = 0
        with nogil:
            while PyThread_acquire_lock_timed(self.completion_lock, timeout_microseconds, 0) != 1:
                if monotonic() > spin_deadline:
                    timeout_microseconds = SIGNAL_CHECK_INTERVAL_MICROSECONDS
                if is_interruptible and monotonic() > spin_deadline + JOIN_SIGNAL_CHECK_DELAY_SECONDS:
                    with gil:
                        PyErr_CheckSignals()
            PyThread_release_lock(self.completion_lock)
        return 0


cdef void run_worker_thread(void* worker_address) noexcept with gil:
    cdef WorkerThread worker = <WorkerThread>worker_address
    initialize_exception_state()
    try:
        with nogil:
            worker.job.started_worker_count.fetch_add(worker.job.phase == 0)
            worker.job.drain_task_queue(worker.thread_index)
    except JobCancelled:
        pass
    except BaseException as error:
        worker.exception = error
        worker.job.cancellation_flag.store(True)
    PyThread_release_lock(worker.completion_lock)


@cython.final
cdef class MapJob(Job):
    """A job that calls a Python function with each task index."""

    cdef object function, results

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        with gil:
            self.results[task_index] = self.function(task_index)
            return PyErr_CheckSignals()


def map_tasks_in_parallel(function, Py_ssize_t task_count, int thread_count):
    """Return [function(k) for k in range(task_count)], computed on up to thread_count threads.

    KeyboardInterrupt propagates only after the calls in progress have returned.
    """
    cdef MapJob job = MapJob.__new__(MapJob)
    job.function, job.results = function, [None] * task_count
    job.task_count, job.thread_count = task_count, thread_count
    job.run_phases()
    return job.results
