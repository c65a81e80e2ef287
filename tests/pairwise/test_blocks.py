"""Tests how pairwise submits blocks of the score matrix to an executor."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import fastonmi as fo
from tests.pairwise.helpers import LABEL_VECTORS, NOISY_COVERS, TRUTH, compute_expected_matrix


class RecordingExecutor(ThreadPoolExecutor):
    """Records the block and the task of each submit call."""

    def __init__(self):
        super().__init__(max_workers=1)
        self.blocks = []
        self.tasks = []

    def submit(self, function, block, task):
        self.blocks.append(block)
        self.tasks.append(task)
        return super().submit(function, block, task)


def test_process_pool_returns_scores_and_propagates_errors():
    expected = compute_expected_matrix("nmi_max", NOISY_COVERS, NOISY_COVERS)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        assert fo.pairwise(NOISY_COVERS, executor=executor).tolist() == expected
        with pytest.raises(ValueError, match=r"covers\[0\] against others\[5\]: .*length; got 50 and 3"):
            fo.pairwise(LABEL_VECTORS[:1], [*LABEL_VECTORS, [0, 1, 1]], executor=executor)


def test_dask_executor_returns_scores():
    distributed = pytest.importorskip("distributed")
    cluster_options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**cluster_options) as cluster, distributed.Client(cluster) as client:
        actual = fo.pairwise(NOISY_COVERS, executor=client.get_executor())
        assert actual.tolist() == compute_expected_matrix("nmi_max", NOISY_COVERS, NOISY_COVERS)
        actual = fo.pairwise([TRUTH], NOISY_COVERS, score="nmi_lfk", executor=client.get_executor())
        assert actual.tolist() == compute_expected_matrix("nmi_lfk", [TRUTH], NOISY_COVERS)


def test_executor_receives_each_cover_once_per_block():
    covers = NOISY_COVERS * 5
    with RecordingExecutor() as executor:
        fo.pairwise(covers, executor=executor)
    transfer_count = sum(len(block.rows) + len(block.columns or []) for block in executor.blocks)
    # One transfer per pair would transfer each cover 105 times.
    assert len(covers) <= transfer_count <= len(covers) * 12


@pytest.mark.parametrize(("workers", "expected_thread_count"), [(None, 1), (3, 3)])
def test_executor_task_defaults_to_one_thread(workers, expected_thread_count):
    with RecordingExecutor() as executor:
        fo.pairwise(NOISY_COVERS[:2], executor=executor, workers=workers)
    assert {task.options.workers for task in executor.tasks} == {expected_thread_count}
