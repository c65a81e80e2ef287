"""NMI_max on each input type, against the fastest manual conversion of that type to CSR arrays."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
import pytest
from baseline import build_from_lists
from harness import format_scaled_title, parametrize_scale
from inputs import get_csr_pair, get_list_pair
from scipy import sparse
from scoring import compute_nmi_from_csr
from workloads import convert_to_lists, generate_label_pair

import fastonmi as fo

NODE_COUNT = 1_000_000


def convert_labels_to_csr(labels, node_ids=None):
    labels = np.asarray(labels)
    node_ids = np.arange(len(labels)) if node_ids is None else node_ids
    matrix = sparse.csr_array((np.ones(len(labels), bool), (labels, node_ids)))
    return matrix.indptr, matrix.indices


def convert_arrays_to_csr(arrays):
    return np.cumsum([0, *map(len, arrays)]), np.concatenate(arrays)


def convert_label_dict_to_csr(label_by_node):
    labels = np.fromiter(label_by_node.values(), np.int32, len(label_by_node))
    node_ids = np.fromiter(label_by_node, np.int32, len(label_by_node))
    return convert_labels_to_csr(labels, node_ids)


def convert_memberships_to_csr(memberships):
    degrees = np.fromiter(map(len, memberships.values()), np.int32)
    node_ids = np.repeat(np.fromiter(memberships, np.int32), degrees)
    return convert_labels_to_csr(np.fromiter(chain.from_iterable(memberships.values()), np.int32), node_ids)


def convert_matrix_to_csr(matrix):
    transpose = sparse.csr_array(matrix.T)
    return transpose.indptr, transpose.indices


def convert_to_membership_matrix(cover):
    indptr, indices = cover
    return sparse.csr_array((np.ones(len(indices), bool), indices, indptr)).T.tocsr()


def convert_to_membership_dict(cover):
    matrix = convert_to_membership_matrix(cover)
    return {node: labels for node, labels in enumerate(convert_to_lists((matrix.indptr, matrix.indices))) if labels}


def convert_to_member_arrays(cover):
    indptr, indices = cover
    return np.split(indices, indptr[1:-1])


def convert_to_series(values):
    return pytest.importorskip("pandas").Series(values)


def convert_to_categorical(values):
    return pytest.importorskip("pandas").Categorical(values)


def from_matrix(matrix):
    return fo.Cover.from_matrix(matrix, nodes="rows")


def build_matrix_pair(workload):
    """Return membership matrices without the rows that are empty in both, which convert_matrix_to_csr would drop."""
    x, y = map(convert_to_membership_matrix, get_csr_pair(workload))
    row_count = min(x.shape[0], y.shape[0])
    nonempty_rows = np.flatnonzero(np.diff(x.indptr)[:row_count] + np.diff(y.indptr)[:row_count])
    return x[nonempty_rows], y[nonempty_rows]


def generate_labels():
    return generate_label_pair(30_000, NODE_COUNT)


class InputType(NamedTuple):
    generate_pair: Callable
    convert_to_csr: Callable
    build_cover: Callable = fo.Cover


INPUT_TYPES = {
    "sets": InputType(lambda: [list(map(set, cover)) for cover in get_list_pair("sparse")], build_from_lists),
    "arrays": InputType(lambda: list(map(convert_to_member_arrays, get_csr_pair("sparse"))), convert_arrays_to_csr),
    "ranges": InputType(
        lambda: [[range(start, start + size) for start in range(0, NODE_COUNT, size)] for size in (40, 50)],
        lambda ranges: convert_arrays_to_csr([np.arange(members.start, members.stop) for members in ranges]),
    ),
    "lists of NumPy integers": InputType(
        lambda: [list(map(list, convert_to_member_arrays(cover))) for cover in get_csr_pair("sparse")], build_from_lists
    ),
    "label lists": InputType(lambda: [labels.tolist() for labels in generate_labels()], convert_labels_to_csr),
    "float labels": InputType(
        lambda: [labels.astype(float) for labels in generate_labels()],
        lambda labels: convert_labels_to_csr(labels.astype(np.int32)),
    ),
    "Series of strings": InputType(
        lambda: [convert_to_series(labels.astype(str)) for labels in generate_labels()],
        lambda series: convert_labels_to_csr(series.factorize()[0]),
    ),
    "Categorical": InputType(
        lambda: list(map(convert_to_categorical, generate_labels())), lambda labels: convert_labels_to_csr(labels.codes)
    ),
    "shuffled Series": InputType(
        lambda: [
            convert_to_series(labels).sample(frac=1, random_state=seed) for seed, labels in enumerate(generate_labels())
        ],
        lambda series: convert_labels_to_csr(series.to_numpy(), series.index.to_numpy()),
    ),
    "dict of labels": InputType(
        lambda: [dict(enumerate(labels.tolist())) for labels in generate_labels()], convert_label_dict_to_csr
    ),
    "memberships": InputType(
        lambda: list(map(convert_to_membership_dict, get_csr_pair("sparse"))),
        convert_memberships_to_csr,
        fo.Cover.from_memberships,
    ),
    "sparse matrix": InputType(lambda: build_matrix_pair("sparse"), convert_matrix_to_csr, from_matrix),
    "dense matrix": InputType(
        lambda: [matrix.toarray() for matrix in build_matrix_pair("dense")], convert_matrix_to_csr, from_matrix
    ),
}


@pytest.mark.parametrize("type_name", INPUT_TYPES)
def test_measure_input_type_vs_manual_conversion(paired_benchmark, type_name):
    generate_pair, convert_to_csr, build_cover = INPUT_TYPES[type_name]
    X, Y = generate_pair()
    paired_benchmark(
        type_name,
        lambda: fo.NMI_max(build_cover(X), build_cover(Y)),
        "manual CSR conversion",
        lambda: compute_nmi_from_csr(convert_to_csr(X), convert_to_csr(Y)),
    )


@parametrize_scale()
@pytest.mark.parametrize("id_type", ["63-bit", "string"])
def test_measure_id_type_vs_small_integer_ids(paired_benchmark, id_type, scale):
    if id_type == "63-bit":
        node_ids = np.random.default_rng(0).integers(2**63, size=NODE_COUNT)
    else:
        node_ids = np.char.add("node", np.arange(NODE_COUNT).astype(str))
    relabeled_pair = [
        [node_ids[members].tolist() for members in convert_to_member_arrays(cover)]
        for cover in get_csr_pair("sparse", scale)
    ]
    X, Y = get_list_pair("sparse", scale)
    title = format_scaled_title(f"sparse, {id_type} ids", scale)
    paired_benchmark(title, lambda: fo.NMI_max(*relabeled_pair), "small ids", lambda: fo.NMI_max(X, Y))


@pytest.mark.parametrize("truth_dtype", ["float32", "bool"])
@pytest.mark.parametrize(("node_count", "community_count"), [(100_000, 100), (5_000, 20)])
def test_measure_dense_matrix_vs_numpy_product(paired_benchmark, node_count, community_count, truth_dtype):
    rng, shape = np.random.default_rng(0), (node_count, community_count)
    truth_mask = rng.random(shape) < 0.03
    noisy_mask = np.where(rng.random(shape) < 0.2, rng.random(shape) < 0.03, truth_mask)
    truth_matrix = truth_mask.astype(truth_dtype)
    weight_matrix = (0.55 * noisy_mask + 0.45 * rng.random(shape)).astype(np.float32)

    def build_covers():
        return from_matrix(truth_matrix), fo.Cover.from_matrix(weight_matrix, nodes="rows", threshold=0.5)

    overlaps = fo.compare(*build_covers()).overlap_table().overlap
    paired_benchmark(
        f"{node_count:,} x {community_count} matrices, the truth as {truth_dtype}",
        lambda: fo.NMI_max(*build_covers()),
        "NumPy's product",
        lambda: truth_matrix.astype(np.float32, copy=False).T @ (weight_matrix >= 0.5).astype(np.float32),
        predicate=lambda _, product: np.array_equal(product[product > 0], overlaps),
    )
