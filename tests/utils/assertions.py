"""Normalizes values for comparison in assertions."""

import pytest


def create_score_matcher(expected):
    """Return an object that compares equal to every number within 1e-12 of `expected`."""
    return pytest.approx(float(expected), abs=1e-12, rel=0)


def convert_to_sorted_sets(cover):
    """Return the communities of `cover` as sets in a canonical order, for an order-independent comparison."""
    return sorted((set(community) for community in cover), key=lambda community: sorted(map(repr, community)))
