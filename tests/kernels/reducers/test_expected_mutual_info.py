"""Tests the expected mutual information through AMI."""

import math

import numpy as np
import pytest

import fastonmi as fo


def test_ami_is_accurate_for_partitions_with_one_non_singleton():
    n = 1_000_000
    # Each partition has one community of two nodes. A random permutation aligns them with probability 1 / C(n, 2).
    x, y = np.arange(n), np.arange(n)
    x[1], y[3] = 0, 2
    assert fo.compare(x, y).ami == pytest.approx(-1 / (math.comb(n, 2) - 1), rel=1e-9)


def test_ami_is_accurate_for_partitions_with_one_dominant_community():
    n = 1_000_000
    # Each partition has one singleton. A random permutation aligns them with probability 1 / n.
    assert fo.compare(np.arange(n) == 0, np.arange(n) == 1).ami == pytest.approx(-1 / (n - 1), rel=1e-6)


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [0, 1, 2, 3]])
def test_ami_is_zero_if_contingency_table_is_permutation_invariant(labels):
    assert fo.compare(labels, [0, 0, 1, 1]).ami == 0
