"""Selects the counter with the lowest estimated cost, and runs it. Costs are in nanoseconds on one core."""

cimport cython
from cpython.list cimport PyList_GET_ITEM
from libc.math cimport INFINITY

from ..core.csr cimport Csr
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport Job, ThreadContext, create_serial_context, get_thread_count
from ..core.tuning cimport tuning
from ..reducers.base cimport Reducer
from ..reducers.best_match cimport BestMatchReducer
from .base cimport OverlapCounter
from .best_match_search cimport estimate_search_cost
from .bitset cimport estimate_bitset_cost
from .deduplication cimport MatchBroadcast, UniqueCommunities, estimate_hashing_cost
from .dense_table cimport estimate_dense_table_cost
from .inverted_index cimport InvertedIndexCounter, estimate_inverted_index_cost, should_use_column_labels
from .join_cost cimport estimate_join_probe_cost, estimate_join_setup_cost, estimate_matched_fraction, sample_degrees
from .majority_label cimport estimate_majority_label_cost
from .packed_words cimport PackedWordCounter, estimate_packing_cost

from .best_match_search import BestMatchSearch
from .bitset import BitsetCounter
from .dense_table import DenseTableCounter
from .majority_label import MajorityLabelCounter
from .similarity_join import SimilarityJoin


cpdef enum Strategy:
    INVERTED_INDEX
    MAJORITY_LABEL
    BITSET
    DENSE_TABLE
    BEST_MATCH_SEARCH
    # The costs of these two are known only after a preprocessing step.
    SIMILARITY_JOIN
    PACKED_WORDS


cdef dict COUNTER_CLASSES = {
    INVERTED_INDEX: InvertedIndexCounter,
    MAJORITY_LABEL: MajorityLabelCounter,
    BITSET: BitsetCounter,
    DENSE_TABLE: DenseTableCounter,
    BEST_MATCH_SEARCH: BestMatchSearch,
    PACKED_WORDS: PackedWordCounter,
}

cdef enum:
    INITIALIZE_COST_PER_COMMUNITY = 2
    FINALIZE_COST_PER_COMMUNITY = 5
    MAX_BATCHED_NANOSECONDS = 20_000_000  # A longer count is parallelized by itself.
    MAX_COLUMN_TO_ROW_RATIO = 4

cdef double MIN_JOIN_MATCHED_FRACTION = 0.3  # Below this, a join saves the search less time than it takes.
cdef double MAX_DEDUPLICATED_WORK_FRACTION = 0.9


cdef struct Plan:
    int strategy
    double cost
    double join_setup_cost


cdef bint should_transpose_pair(IncidenceMatrix x, IncidenceMatrix y) noexcept:
    """Return whether y should be the rows. Rows are read by community, and columns through an inverted index."""
    cdef bint has_index_x = x.get_cached_inverted_index() is not None
    cdef bint has_index_y = y.get_cached_inverted_index() is not None
    if has_index_x != has_index_y:
        return has_index_x
    if (x.get_cached_members() is None) != (y.get_cached_members() is None):
        return x.get_cached_members() is None
    if should_use_column_labels(x) != should_use_column_labels(y):
        return should_use_column_labels(x)
    # Index x, the ground truth, because it is often reused, unless y has few enough columns to fit the cache better.
    return x.community_count <= MAX_COLUMN_TO_ROW_RATIO * y.community_count


cdef inline IncidenceMatrix get_rows(Reducer reducer):
    return reducer.y if reducer.is_transposed else reducer.x


cdef inline IncidenceMatrix get_columns(Reducer reducer):
    return reducer.x if reducer.is_transposed else reducer.y


cdef int create_plan(Reducer reducer, int workers, Plan* plan) except -1:
    """Orient the covers, and select the cheapest strategy among those that need no preprocessing."""
    reducer.is_transposed = not reducer.needs_x_as_rows and should_transpose_pair(reducer.x, reducer.y)
    cdef IncidenceMatrix rows = get_rows(reducer), columns = get_columns(reducer)
    cdef double[PACKED_WORDS + 1] costs
    costs[<int>MAJORITY_LABEL] = estimate_majority_label_cost(rows, columns)
    costs[<int>BITSET] = estimate_bitset_cost(rows, columns, tuning.strategy == BITSET)
    costs[<int>DENSE_TABLE] = estimate_dense_table_cost(rows, columns, tuning.strategy == DENSE_TABLE)
    cdef double cost_cutoff = min(costs[<int>BITSET], costs[<int>DENSE_TABLE])
    costs[<int>INVERTED_INDEX] = estimate_inverted_index_cost(reducer, rows, columns, cost_cutoff, workers)
    costs[<int>PACKED_WORDS] = costs[<int>INVERTED_INDEX]
    costs[<int>BEST_MATCH_SEARCH] = estimate_search_cost(reducer, rows, columns)
    costs[<int>SIMILARITY_JOIN] = plan.join_setup_cost = estimate_join_setup_cost(reducer, rows, columns)

    cdef int strategy
    plan.strategy = INVERTED_INDEX
    for strategy in range(<int>SIMILARITY_JOIN):
        if costs[strategy] < costs[plan.strategy]:
            plan.strategy = strategy
    if tuning.strategy == SIMILARITY_JOIN and plan.join_setup_cost == INFINITY:
        plan.strategy = BEST_MATCH_SEARCH
    elif tuning.strategy >= 0:
        plan.strategy = tuning.strategy
    plan.cost = costs[plan.strategy]
    if plan.cost == INFINITY:
        forced_strategy = <object><Strategy>plan.strategy
        raise LookupError(f"strategy must apply to the covers and the reducer; got {forced_strategy.name}")
    return 0


cdef inline OverlapCounter bind_counter(OverlapCounter counter, Reducer reducer):
    counter.reducer, counter.rows, counter.columns = reducer, get_rows(reducer), get_columns(reducer)
    return counter


cdef OverlapCounter try_create_join(BestMatchReducer reducer, Plan* plan, int workers):
    """Return a similarity join and update `plan`, or return None if the plan is cheaper."""
    cdef Csr rows = get_rows(reducer).get_members(workers), columns = get_columns(reducer).get_members(workers)
    cdef Csr sampled_degrees = sample_degrees(rows, columns, workers)
    cdef double cost = plan.join_setup_cost + estimate_join_probe_cost(rows, columns, sampled_degrees)
    if plan.strategy != SIMILARITY_JOIN:
        if cost >= plan.cost:
            return None
        if reducer.similarity_threshold:
            if estimate_matched_fraction(reducer, rows, columns, workers) < MIN_JOIN_MATCHED_FRACTION:
                return None
    plan.strategy, plan.cost = SIMILARITY_JOIN, cost
    return bind_counter(SimilarityJoin(sampled_degrees), reducer)


cdef bint needs_search_after_join(BestMatchReducer reducer) noexcept:
    """Return whether a best match can be dissimilar, or too large for the join."""
    cdef Py_ssize_t max_size = max(reducer.x.max_community_size, reducer.y.max_community_size)
    return reducer.similarity_threshold > 0 or max_size > reducer.max_small_size


cdef OverlapCounter create_counter(Reducer reducer, Plan* plan, int workers):
    """Return the counter of `plan`. If the plan is expensive, first update it with the strategies that preprocess."""
    cdef bint is_forced = tuning.strategy >= 0
    cdef double min_plan_cost = 0.6 * tuning.min_deduplication_cost_ratio * estimate_packing_cost(reducer.x, reducer.y)
    cdef bint should_try_packing = not is_forced and plan.cost > min_plan_cost
    cdef double max_packed_cost = plan.cost / 2  # The estimate is imprecise, so require a large margin.
    cdef OverlapCounter join = None
    cdef PackedWordCounter packed_counter
    if plan.strategy == SIMILARITY_JOIN or (plan.join_setup_cost < plan.cost and not is_forced):
        join = try_create_join(reducer, plan, workers)
    if should_try_packing:
        packed_counter = bind_counter(PackedWordCounter(), reducer)
        if packed_counter.pack_covers(workers) < min(max_packed_cost, plan.cost):
            reducer.strategy = PACKED_WORDS
            return packed_counter
    reducer.strategy = plan.strategy
    if plan.strategy == SIMILARITY_JOIN:
        return bind_counter(BestMatchSearch(join), reducer) if needs_search_after_join(reducer) else join
    return bind_counter(COUNTER_CLASSES[plan.strategy](), reducer)


cdef int prepare_counter(OverlapCounter counter, int thread_count, int workers) except -1:
    # Each thread allocates a few words per community, and their total must stay linear in the input.
    cdef IncidenceMatrix x = counter.rows, y = counter.columns
    cdef Py_ssize_t mean_size = (x.membership_count + y.membership_count) // (x.community_count + y.community_count + 1)
    counter.thread_count = min(thread_count, 4 + mean_size)
    if counter.prerequisite is not None:
        counter.prerequisite.thread_count = counter.thread_count
        counter.prerequisite.prepare_buffers(workers)
    counter.prepare_buffers(workers)
    counter.reducer.thread_count = counter.thread_count
    return counter.reducer.allocate_buffers()


@cython.final
cdef class ReducerChunkJob(Job):
    """Calls initialize_chunk or finalize_chunk of a reducer in parallel."""

    cdef Reducer reducer
    cdef bint is_finalization

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        if self.is_finalization:
            self.reducer.finalize_chunk(task_index, self.task_count, context.thread_index)
        else:
            self.reducer.initialize_chunk(task_index, self.task_count)
        return 0


cdef int run_reducer_chunks(Reducer reducer, bint is_finalization, double cost_per_community) except -1:
    cdef ReducerChunkJob job = ReducerChunkJob.__new__(ReducerChunkJob)
    cdef Py_ssize_t community_count = reducer.x.community_count + reducer.y.community_count
    job.reducer, job.is_finalization = reducer, is_finalization
    job.thread_count = get_thread_count(cost_per_community * community_count, reducer.thread_count)
    job.task_count = job.get_task_count(0)
    return job.run_phases()


cdef int run_counter_serial(OverlapCounter counter, ThreadContext* context) except -1 nogil:
    counter.reducer.initialize_chunk(0, 1)
    if counter.prerequisite is not None:
        counter.prerequisite.run_phases_serially(context)
        with gil:
            counter.prerequisite = None  # Free its memory.
    counter.run_phases_serially(context)
    counter.reducer.finalize_chunk(0, 1, 0)
    counter.reducer.merge_results()
    return 0


cdef int run_counter_parallel(OverlapCounter counter) except -1:
    cdef int worker_count = 0
    run_reducer_chunks(counter.reducer, False, INITIALIZE_COST_PER_COMMUNITY)
    if counter.prerequisite is not None:
        counter.prerequisite.run_phases()
        counter.step_count.store(counter.prerequisite.step_count.load())
        worker_count = counter.prerequisite.started_worker_count.load()
        counter.prerequisite = None  # Free its memory.
    counter.run_phases()
    counter.started_worker_count.store(max(worker_count, counter.started_worker_count.load()))
    run_reducer_chunks(counter.reducer, True, FINALIZE_COST_PER_COMMUNITY)
    counter.reducer.merge_results()
    return 0


cdef int run_counter(OverlapCounter counter, double cost, int workers) except -1:
    cdef ThreadContext context = create_serial_context()
    prepare_counter(counter, get_thread_count(cost, workers), workers)
    if counter.thread_count == 1:
        with nogil:
            run_counter_serial(counter, &context)
    else:
        run_counter_parallel(counter)
    counter.reducer.used_thread_count = 1 + counter.started_worker_count.load()
    counter.reducer.step_count = context.step_count + counter.step_count.load()
    return 0


cdef int execute_plan(Reducer reducer, Plan* plan, int workers) except -1:
    cdef OverlapCounter counter = create_counter(reducer, plan, workers)
    return run_counter(counter, plan.cost, workers)


cdef bint try_deduplicated_count(Reducer reducer, double cost, int workers) except -1:
    """Count only the unique communities if that saves enough of `cost`, and return whether `reducer` is complete."""
    cdef IncidenceMatrix x = reducer.x, y = reducer.y
    if not isinstance(reducer, BestMatchReducer):
        return False
    if cost <= tuning.min_deduplication_cost_ratio * estimate_hashing_cost(x, y):
        return False
    cdef UniqueCommunities unique_x = UniqueCommunities(x, workers), unique_y = UniqueCommunities(y, workers)
    cdef double unique_work = <double>unique_x.cover.membership_count * unique_y.cover.membership_count
    if unique_work >= MAX_DEDUPLICATED_WORK_FRACTION * x.membership_count * y.membership_count:
        return False
    cdef BestMatchReducer unique_reducer = (<BestMatchReducer>reducer).clone_for_covers(unique_x.cover, unique_y.cover)
    cdef Plan plan
    create_plan(unique_reducer, workers, &plan)
    execute_plan(unique_reducer, &plan, workers)
    run_counter(bind_counter(MatchBroadcast(unique_reducer, unique_x, unique_y), reducer), 0, workers)
    reducer.strategy, reducer.step_count = unique_reducer.strategy, unique_reducer.step_count
    reducer.used_thread_count = unique_reducer.used_thread_count
    return True


def count_overlaps(Reducer reducer not None, int workers):
    """Pass every overlap that `reducer` needs to it, and return it."""
    cdef Plan plan
    create_plan(reducer, workers, &plan)
    if not try_deduplicated_count(reducer, plan.cost, workers):
        execute_plan(reducer, &plan, workers)
    return reducer


@cython.final
cdef class CounterBatchJob(Job):
    """Runs one single-threaded counter in each task."""

    cdef list counters
    cdef void** counter_pointers  # The items of `counters`, for access without the GIL.

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef int thread_index = context.thread_index
        context.thread_index = 0
        run_counter_serial(<OverlapCounter>self.counter_pointers[task_index], context)
        context.thread_index = thread_index
        return 0


def count_overlaps_batch(list reducers not None, int workers):
    """Apply count_overlaps to each reducer. Counts that are too short for threads run in parallel with each other."""
    cdef CounterBatchJob job = CounterBatchJob.__new__(CounterBatchJob)
    cdef OverlapCounter counter
    cdef Reducer reducer
    cdef Plan plan
    cdef double batch_cost = 0
    job.counters, job.task_count = [], 0
    job.counter_pointers = <void**>job.allocate(len(reducers) * sizeof(void*))
    for reducer in reducers:
        create_plan(reducer, workers, &plan)
        if try_deduplicated_count(reducer, plan.cost, workers):
            continue
        counter = create_counter(reducer, &plan, workers)
        if plan.cost > MAX_BATCHED_NANOSECONDS:
            run_counter(counter, plan.cost, workers)
        else:
            prepare_counter(counter, 1, workers)
            job.counters.append(counter)
            job.counter_pointers[job.task_count] = PyList_GET_ITEM(job.counters, job.task_count)
            job.task_count += 1
            batch_cost += plan.cost
    job.thread_count = get_thread_count(batch_cost, workers)
    job.run_phases()
