"""Tests the detection of noise labels under singletons=True."""

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher

TRUTH = [0, 0, 0, 1, 1, 1]
NOISY_LABELS = [5, 5, 5, 7, -1, -1]
EXPECTED_ARI = create_score_matcher(6 / 11)  # The partitions have 6 and 3 node pairs, and share 3 of the 15.


@pytest.mark.parametrize("label_type", [int, float, str])
def test_singletons_rejects_noise_label_and_suggests_valid_ignore(label_type):
    labels = np.array(NOISY_LABELS).astype(label_type)
    for X, Y, side in ((TRUTH, labels, "second"), (labels, TRUTH, "first")):
        with pytest.raises(ValueError, match=rf"{side} cover.*from_labels\(labels, ignore=-1\) \(--ignore=-1\)"):
            fo.compare(X, Y, singletons=True)
    assert fo.compare(TRUTH, fo.Cover.from_labels(labels, ignore=-1), singletons=True).ari == EXPECTED_ARI


def test_noise_label_error_lists_all_hdbscan_labels():
    labels = [5, 5, 5, 7, -1, -3]
    with pytest.raises(ValueError, match=r"ignore=\[-1, -3\]"):
        fo.VI(TRUTH, labels, singletons=True)
    assert fo.compare(TRUTH, fo.Cover.from_labels(labels, ignore=[-1, -3]), singletons=True).ari == EXPECTED_ARI


@pytest.mark.parametrize("labels", [NOISY_LABELS, [-1] * 6, [0, 0, 0, -1, -1, -1]], ids=repr)
def test_pairwise_singletons_rejects_noise_label(labels):
    with pytest.raises(ValueError, match=r"others\[0\].*ignore=-1"):
        fo.pairwise([TRUTH], [labels], singletons=True)


@pytest.mark.parametrize("labels", [[-1, -1, -1, 1, 1, 1], [-2, -2, -2, 0, 0, 0], [*"111", "-1", "-1", "-1"]], ids=repr)
def test_singletons_accepts_negative_labels_that_are_not_noise(labels):
    assert fo.compare(TRUTH, labels, singletons=True).ari == 1


def test_noise_label_is_a_community_without_singletons():
    assert fo.VI(TRUTH, [0, 0, 0, -1, -1, -1]) == 0
