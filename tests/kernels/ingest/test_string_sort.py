import random

import pytest

from fastonmi._kernels.ingest.string_sort import argsort_strings


@pytest.mark.parametrize("string_count", [0, 1, 2, 3000])
@pytest.mark.parametrize("prefix_length", [0, 7, 8, 100])
def test_argsort_strings_matches_builtin_sort(string_count, prefix_length):
    rng = random.Random(0)
    strings = [
        "p" * prefix_length + "".join(rng.choices("aaaaaaaa b\xe9\uffff\U0001f600", k=rng.randrange(20)))
        for _ in range(string_count)
    ]
    assert argsort_strings(strings).tolist() == sorted(range(string_count), key=strings.__getitem__)
