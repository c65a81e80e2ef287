"""Tests the detection of ID aliases, such as 7 and "7"."""

from unittest import mock

import pytest

import fastonmi as fo
from fastonmi._id_checks import aliases


def test_nmi_max_rejects_integer_and_string_aliases():
    with pytest.raises(TypeError, match=r"got 7 in the first cover \(X\) and '7' in the second"):
        fo.NMI_max([[7, 8], [9]], [["7", "8"], ["9"]])


def test_aliases_are_accepted_if_universe_contains_both_covers():
    assert fo.compare([[0, 1]], [["0", "1"]], universe=[0, 1, "0", "1"]).nodes == 4


@pytest.mark.parametrize("universe", [[0, 1], ["0", "1"], [0, "0"]])
def test_aliases_are_rejected_if_universe_omits_nodes(universe):
    with pytest.raises(TypeError, match="different types"):
        fo.NMI_max([[0, 1]], [["0", "1"]], universe=universe)


def test_mixed_id_types_without_aliases_are_accepted():
    assert fo.compare([[0, 1]], [["a", 1]], universe=[0, 1]).nodes == 2


def test_pairwise_converts_aliases_to_strings_once_for_all_pairs():
    covers = [[["01", "1", f"node {k}"]] for k in range(5)]
    with mock.patch.object(
        aliases, "_convert_to_string_array", wraps=aliases._convert_to_string_array
    ) as conversion_spy:
        fo.pairwise(covers)
    # Each of the two columns of the alias table is converted once.
    assert conversion_spy.call_count == 2


def test_explicit_universe_checks_each_pair_of_inputs_once():
    with mock.patch.object(aliases.IdAliasChecker, "check_covers") as check_mock:
        fo.compare([["a", "b"]], [["a", "c"]], universe=["a"])
    actual = [call.args[-1] for call in check_mock.call_args_list]
    name_x, name_y = "the first cover (X)", "the second cover (Y)"
    assert actual == [(name_x, name_y), ("universe", name_x), ("universe", name_y)]
