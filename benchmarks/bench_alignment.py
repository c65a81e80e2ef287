"""Alignment of node IDs: Series with string indexes, and the universe parameter."""

import pytest
from inputs import get_barcode_frame, get_csr_pair

import fastonmi as fo


def rebuild_index(data):
    """Return a view of `data` with a new Index object, so that no cached factorization applies to it."""
    pd = pytest.importorskip("pandas")
    return data.set_axis(pd.Index(data.index.array[0 : len(data)]))


@pytest.mark.parametrize("cache_state", ["cold", "warm"])
def test_measure_ari_on_shared_index_vs_scikit_learn(paired_benchmark, cache_state):
    metrics = pytest.importorskip("sklearn.metrics")
    barcode_frame = get_barcode_frame()
    category_codes = barcode_frame["x"].cat.codes, barcode_frame["y"].cat.codes

    def compute_ari():
        frame = rebuild_index(barcode_frame) if cache_state == "cold" else barcode_frame
        return fo.compare(frame["x"], frame["y"]).ari

    title = f"two Series, {cache_state} cache"
    paired_benchmark(title, compute_ari, "ARI of the codes", lambda: metrics.adjusted_rand_score(*category_codes))


def test_measure_ari_on_subsample_vs_reindex(paired_benchmark):
    metrics = pytest.importorskip("sklearn.metrics")
    frame = get_barcode_frame()
    x, y = frame["x"], frame["y"].sample(frac=0.7, random_state=0)
    paired_benchmark(
        "a Series against a 70% sample, cold cache",
        lambda: fo.compare(rebuild_index(x), rebuild_index(y), universe="intersection").ari,
        "reindex and ARI",
        lambda: metrics.adjusted_rand_score(rebuild_index(x).reindex(y.index).cat.codes, y.cat.codes),
    )


@pytest.mark.parametrize("universe", ["first", "intersection"])
def test_measure_explicit_universe_vs_default_universe(paired_benchmark, universe):
    x, y = (fo.Cover.from_csr(*cover) for cover in get_csr_pair("sparse"))
    paired_benchmark(
        f"sparse, universe={universe}",
        lambda: fo.NMI_max(x, y, universe=universe),
        "the default",
        lambda: fo.NMI_max(x, y),
        predicate=lambda actual, reference: reference < actual < 1,
    )
