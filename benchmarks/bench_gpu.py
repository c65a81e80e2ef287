"""NMI_max on a membership matrix on a GPU, against copying every weight to the host first. Skipped without a GPU."""

import numpy as np
import pytest

import fastonmi as fo

MEMBERSHIPS_PER_NODE = 3
THRESHOLD = 0.5


@pytest.fixture(scope="module")
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("requires a CUDA device")
    return torch


def generate_matrices(torch, node_count, community_count):
    """Return a Boolean truth matrix and a float32 matrix of noisy weights, both on the GPU."""
    generator = torch.Generator("cuda").manual_seed(0)

    def generate_uniform_weights():
        return torch.rand((node_count, community_count), device="cuda", generator=generator)

    density = MEMBERSHIPS_PER_NODE / community_count
    truth_mask = generate_uniform_weights() < density
    noisy_mask = torch.where(generate_uniform_weights() < 0.2, generate_uniform_weights() < density, truth_mask)
    return truth_mask, 0.55 * noisy_mask + 0.45 * generate_uniform_weights()


def convert_tensor(tensor, module_name):
    """Return tensor as an array of module_name, and a function that copies that array to the host on each call."""
    if module_name == "torch":
        return tensor, lambda: tensor.cpu().numpy()
    array = pytest.importorskip(module_name).from_dlpack(tensor)
    if module_name == "cupy":
        return array, array.get
    return array, lambda: np.asarray(array.copy())  # A JAX array caches its host copy.


@pytest.mark.parametrize("module_name", ["torch", "cupy", "jax.numpy"])
@pytest.mark.parametrize(("node_count", "community_count"), [(100_000, 100), (1_000_000, 100), (1_000_000, 1000)])
def test_measure_from_matrix_on_gpu_vs_host_copy(paired_benchmark, torch, module_name, node_count, community_count):
    truth_mask, weights = generate_matrices(torch, node_count, community_count)
    truth = fo.Cover.from_matrix(truth_mask, nodes="rows")
    device_matrix, copy_to_host = convert_tensor(weights, module_name)

    def compute_score(matrix):
        return fo.NMI_max(truth, fo.Cover.from_matrix(matrix, nodes="rows", threshold=THRESHOLD))

    paired_benchmark(
        f"{node_count:,} x {community_count:,} matrix on a GPU, {module_name}",
        lambda: compute_score(device_matrix),
        "a copy to the host",
        lambda: compute_score(copy_to_host()),
    )
