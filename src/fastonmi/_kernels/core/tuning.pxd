cdef struct TuningParameters:
    double min_nanoseconds_per_thread  # The minimum estimated cost per thread of a parallel job.
    double search_budget_factor  # The budget of a branch-and-bound search, relative to the cost of a full count.
    double min_deduplication_cost_ratio  # Deduplicate if counting costs this many times as much as deduplication.
    int strategy  # An index into STRATEGIES, or -1 to select the strategy with the lowest estimated cost.
    int instructions  # An index into INSTRUCTION_SETS, or -1 to select the fastest instruction set.
    Py_ssize_t min_bucket_sort_size  # The minimum nnz + column_count for which a serial transposition uses buckets.
    Py_ssize_t omega_min_wide_degree  # The minimum node degree for which Omega uses 64-bit counters; at most 2**16.
    double omega_split_cost_factor  # A multiplier for Omega's estimated cost of splitting a subproblem.
    double omega_mask_cost_factor  # A multiplier for Omega's estimated cost of counting with bit masks.


cdef TuningParameters tuning
