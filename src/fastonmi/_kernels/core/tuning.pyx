"""Cost thresholds for algorithm selection. The tests verify that no score depends on them."""

DEFAULTS = {
    "min_nanoseconds_per_thread": 100_000,
    "search_budget_factor": 1,
    "min_deduplication_cost_ratio": 25,
    "strategy": -1,
    "instructions": -1,
    "min_bucket_sort_size": 1 << 19,
    "omega_min_wide_degree": 1 << 16,
    "omega_split_cost_factor": 1,
    "omega_mask_cost_factor": 1,
}


def override_parameters(**overrides):
    """Reset the parameters to DEFAULTS and apply overrides, for tests and benchmarks. No kernel may be running."""
    global tuning
    if unknown_names := overrides.keys() - DEFAULTS.keys():
        raise TypeError(f"overrides must contain only keys of DEFAULTS; got {sorted(unknown_names)}")
    tuning = DEFAULTS | overrides


override_parameters()
