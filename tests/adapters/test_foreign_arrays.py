"""Tests that DLPack and array API arrays, on any device, are accepted wherever a NumPy array is."""

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.devices import BACKENDS, DLPackArray, get_converter, import_torch

LABELS = [4, 4, 9, 9, 9, -1]
COMMUNITIES = [[0, 1, 2], [2, 3]]
WEIGHTS = [[0.9, 0.0], [0.7, 0.1], [0.8, 0.7], [0.0, 1.0]]

# Each function receives the converter of a backend, and must return the same result as with np.array.
CALLS = {
    "labels": lambda convert: fo.Cover(convert(LABELS)),
    "float labels": lambda convert: fo.Cover(convert([1.0, 1.0, np.nan, 2.0])),
    "Boolean labels": lambda convert: fo.Cover(convert([True, False, True])),
    "image": lambda convert: fo.Cover.from_labels(convert([[0, 0, 1], [2, 2, 1]])),
    "ignore vector": lambda convert: fo.Cover.from_labels(convert(LABELS), ignore=convert([-1, 4])),
    "ignore scalar": lambda convert: fo.Cover.from_labels(LABELS, ignore=convert(-1)),
    "ignore list": lambda convert: fo.Cover.from_labels(LABELS, ignore=[convert(-1), 4]),
    "communities": lambda convert: fo.Cover(list(map(convert, COMMUNITIES))),
    "community iterator": lambda convert: fo.Cover(map(convert, COMMUNITIES)),
    "mixed communities": lambda convert: fo.Cover([[0, 1, 2], convert([2, 3])]),
    "named communities": lambda convert: fo.Cover.from_communities({"a": convert([0, 1]), "b": convert([1])}),
    "community rows": lambda convert: fo.Cover.from_communities(convert([[0, 1], [1, 2]])),
    "csr": lambda convert: fo.Cover.from_csr(convert([0, 3, 5]), convert([0, 1, 2, 2, 3])),
    "memberships": lambda convert: fo.Cover.from_memberships({"a": convert([5]), "b": convert([5, 6])}),
    "scalar weights": lambda convert: fo.Cover.from_memberships(
        {7: {"a": convert(np.float32(0.7)), "b": convert(0.1)}}, threshold=0.7
    ),
    "module paths": lambda convert: fo.Cover.from_module_paths({7: convert([1, 2]), 8: convert([1, 3])}, level=1),
    "matrix": lambda convert: fo.Cover.from_matrix(convert(WEIGHTS), nodes="rows", threshold=0.5),
    "matrix rows": lambda convert: fo.Cover.from_matrix(list(map(convert, WEIGHTS)), nodes="rows", threshold=0.5),
    "ids": lambda convert: fo.Cover.from_matrix(WEIGHTS, nodes="rows", ids=convert([9, 7, 8, 1]), threshold=0.5),
    "threshold": lambda convert: fo.Cover.from_matrix(WEIGHTS, nodes="rows", threshold=convert(0.75)),
    "universe": lambda convert: fo.compare(COMMUNITIES, [[0, 1], [2, 3, 4]], universe=convert([0, 1, 2, 3, 7])).nmi_max,
    "score": lambda convert: fo.VI(convert(LABELS), convert([0, 0, 0, 1, 1, 1])),
    "pairwise rows": lambda convert: fo.pairwise(convert([LABELS, [0, 0, 0, 1, 1, 1]]), score="ari").tolist(),
    "pairwise list": lambda convert: fo.pairwise([convert(LABELS)], {"run": convert(LABELS[::-1])}).tolist(),
}

INVALID_CALLS = {
    "matrix as cover": (lambda convert: fo.Cover(convert(WEIGHTS)), "from_matrix"),
    "csr tuple": (lambda convert: fo.Cover((convert([0, 3, 5]), convert([0, 1, 2, 2, 3]))), "from_csr"),
    "float indices": (lambda convert: fo.Cover.from_csr([0, 2], convert([0.5, 1.5])), "integer dtype"),
    "dict of arrays": (lambda convert: fo.Cover({"a": convert([1, 2])}), "from_memberships"),
    "mask as universe": (lambda convert: fo.VI([0, 1], [0, 1], universe=convert([True, False])), "flatnonzero"),
    "weight rows": (lambda convert: fo.Cover.from_memberships(enumerate(map(convert, WEIGHTS))), "from_matrix"),
    "square runs": (lambda convert: fo.pairwise(convert([[0, 0, 1], [0, 1, 1], [0, 0, 0]])), "square"),
    "vector as matrix": (lambda convert: fo.Cover.from_matrix(convert([0, 1]), nodes="rows"), "two-dimensional"),
}


@pytest.fixture(params=BACKENDS)
def converter(request):
    return get_converter(request.param)


def convert_to_comparable(result):
    return (list(result), result.names, result.nodes) if isinstance(result, fo.Cover) else result


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_foreign_array_returns_same_result_as_numpy(converter, call):
    assert convert_to_comparable(call(converter)) == convert_to_comparable(call(np.array))


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_foreign_array_raises_same_error_as_numpy(converter, call, message):
    for convert in (np.array, converter):
        with pytest.raises((TypeError, ValueError), match=message):
            call(convert)


def test_universe_accepts_zero_dimensional_array_as_node_count(converter):
    assert fo.compare(COMMUNITIES, COMMUNITIES, universe=converter(10)).nodes == 10


def test_cover_rejects_zero_dimensional_arrays_as_members(converter):
    with pytest.raises(TypeError, match=r"\.tolist\(\)"):
        fo.Cover([[converter(1), converter(2)]])


def test_failed_conversion_raises_type_error_with_cause():
    with pytest.raises(TypeError, match="got a DLPackArray whose conversion failed: DLPack only supports"):
        fo.Cover(DLPackArray(["a", "b"]))


@pytest.mark.parametrize("device_name", ["cpu", "cuda"])
@pytest.mark.parametrize("dtype_name", ["float32", "bfloat16"])
def test_tensor_that_requires_gradient_is_accepted(device_name, dtype_name):
    torch = import_torch(device_name)

    def convert_to_parameter(values):
        return torch.nn.Parameter(torch.tensor(values, dtype=getattr(torch, dtype_name), device=device_name))

    weights = convert_to_parameter(WEIGHTS)
    assert list(fo.Cover(convert_to_parameter(LABELS))) == [[0, 1], [2, 3, 4], [5]]
    assert list(fo.Cover(list(map(convert_to_parameter, COMMUNITIES)))) == COMMUNITIES
    for matrix in (weights, list(weights), list(map(list, weights))):
        assert list(fo.Cover.from_matrix(matrix, nodes="rows", threshold=0.7)) == COMMUNITIES
    weights_by_node = {node: dict(enumerate(row)) for node, row in enumerate(weights)}
    assert list(fo.Cover.from_memberships(weights_by_node, threshold=0.7)) == COMMUNITIES
    assert weights.requires_grad


def test_jax_bfloat16_is_accepted():
    jnp = pytest.importorskip("jax.numpy")
    assert list(fo.Cover(jnp.asarray(LABELS, jnp.bfloat16))) == [[0, 1], [2, 3, 4], [5]]
    assert list(fo.Cover.from_matrix(jnp.asarray(WEIGHTS, jnp.bfloat16), nodes="rows", threshold=0.7)) == COMMUNITIES


def test_heatmap_accepts_foreign_array(converter):
    pytest.importorskip("matplotlib")
    expected = np.array([[1.0, 0.25], [0.25, 1.0]], np.float32)
    actual = fo.heatmap(converter(expected)).axes[0].images[0].get_array()
    assert actual.tolist() == expected.tolist()
