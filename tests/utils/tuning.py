"""Overrides the tuning parameters of the kernels."""

from contextlib import contextmanager

from fastonmi._kernels.core import tuning


@contextmanager
def override_tuning(**overrides):
    """Apply `overrides` to the tuning parameters, and make small inputs use threads too."""
    tuning.override_parameters(min_nanoseconds_per_thread=1e-3, **overrides)
    try:
        yield
    finally:
        tuning.override_parameters()
