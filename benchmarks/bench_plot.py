"""The table plot on covers whose full contingency table grows faster than the covers."""

import io
from functools import partial

import pytest
from families import generate_clique_pair, generate_ego_network_pair
from scoring import compare_csr


def plot_table(x, y):
    """Render the table plot as PNG, and return its number of rows."""
    figure = compare_csr(x, y).plot(io.BytesIO(), kind="table")
    return len(figure.axes[0].get_yticks())


def test_measure_table_plot_scaling_at_10x_input_size(paired_benchmark):
    pytest.importorskip("igraph")
    small_pair, large_pair = ((generate_ego_network_pair(n)[0], generate_clique_pair(n)[0]) for n in (10_000, 100_000))
    paired_benchmark(
        "table plot, egos against cliques, 100,000",
        partial(plot_table, *large_pair),
        "scale=0.1",
        partial(plot_table, *small_pair),
    )
