"""Creates the arrays of other libraries on each available device, and counts the bytes that reach the host."""

import numpy as np
import pytest

from fastonmi._kernels.ingest import foreign_arrays

GPU_BACKENDS = ["torch-cuda", "cupy", "jax"]
DEVICE_BACKENDS = ["strict-device1", *GPU_BACKENDS]
BACKENDS = ["dlpack", "strict-CPU_DEVICE", "torch-cpu", *DEVICE_BACKENDS]


class DLPackArray:
    """An array that implements only the DLPack protocol, in the version that has no device negotiation."""

    def __init__(self, array):
        self._array = np.array(array)
        if self._array.dtype == bool and np.lib.NumpyVersion(np.__version__) < "1.25.0":
            pytest.skip("NumPy exports Boolean arrays through DLPack from version 1.25")

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def import_torch(device_name):
    torch = pytest.importorskip("torch")
    if device_name == "cuda" and not torch.cuda.is_available():
        pytest.skip("requires a CUDA device")
    return torch


def get_converter(backend):
    """Return a function that copies a NumPy array or a list to an array of backend. Skip if backend is unavailable."""
    library_name, _, device_name = backend.partition("-")
    if library_name == "dlpack":
        return DLPackArray
    if library_name == "torch":
        torch = import_torch(device_name)
        return lambda values: torch.tensor(np.asarray(values), device=device_name)
    if library_name == "strict":
        xp = pytest.importorskip("array_api_strict")
        return lambda values: xp.asarray(np.array(values), device=xp.Device(device_name))
    xp = pytest.importorskip("jax.numpy" if library_name == "jax" else "cupy")
    return lambda values: xp.asarray(np.asarray(values))


def record_transfers(monkeypatch):
    """Return a list that receives the byte count of each later conversion of a foreign array to NumPy."""
    byte_counts, copy_to_host = [], foreign_arrays._copy_to_host

    def copy_and_record(array):
        host_array = copy_to_host(array)
        byte_counts.append(host_array.nbytes)
        return host_array

    monkeypatch.setattr(foreign_arrays, "_copy_to_host", copy_and_record)
    return byte_counts
