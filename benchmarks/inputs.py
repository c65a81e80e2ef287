"""Cached inputs that several benchmark modules share."""

from functools import lru_cache, partial

import numpy as np
import pytest
from families import GENERATORS, generate_social_network_pair, generate_uniform_degree_pair, generate_user_group_pair
from workloads import SHAPES, convert_to_lists, generate_label_pair, generate_pair, scale_shape


@lru_cache(maxsize=3)
def get_csr_pair(workload, scale=1):
    return generate_pair(scale_shape(SHAPES[workload], scale))


@lru_cache(maxsize=1)
def get_list_pair(workload, scale=1):
    return tuple(map(convert_to_lists, get_csr_pair(workload, scale)))


PAIR_FACTORIES = {
    "groups(23,000)": partial(generate_user_group_pair, 23_000),
    "groups(230,000)": partial(generate_user_group_pair, 230_000),
    "groups(230,000), noise=0.8": partial(generate_user_group_pair, 230_000, noise=0.8),
    "groups(2,300,000)": partial(generate_user_group_pair, 2_300_000),
    "groups(2,300,000), noise=0.8": partial(generate_user_group_pair, 2_300_000, noise=0.8),
    "cliques(200,000)": partial(GENERATORS["cliques"], 200_000),
    "crowds(40,000)": partial(generate_uniform_degree_pair, 40_000),
    "crowds(400,000)": partial(generate_uniform_degree_pair, 400_000),
    "social": partial(generate_social_network_pair, 1_000_000),
    **{workload: partial(get_csr_pair, workload) for workload in ("lfr", "sparse", "hubs")},
}


@lru_cache(maxsize=1)
def get_named_pair(pair_name):
    return PAIR_FACTORIES[pair_name]()


@lru_cache(maxsize=1)
def get_barcode_frame():
    """Return a DataFrame with the label columns x and y, indexed by a million cell barcodes of 18 characters."""
    pd = pytest.importorskip("pandas")
    node_count = 1_000_000
    packed_barcodes = np.random.default_rng(0).choice(4**16, node_count, replace=False)
    base_codes = (packed_barcodes[:, None] >> np.arange(0, 32, 2)) & 3  # Each of the 16 bases occupies two bits.
    barcodes = np.char.add(np.array(list("ACGT"))[base_codes].view("U16").ravel(), "-1")
    x, y = generate_label_pair(30, node_count)
    return pd.DataFrame({"x": x, "y": y}, pd.Index(barcodes, name="barcode")).astype("category")
