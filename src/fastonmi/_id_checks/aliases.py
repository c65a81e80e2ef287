"""Detects ID aliases, such as 7 from a file and "7" from pandas, which would count as two different nodes."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._adapters.ids import convert_to_list, get_longest_ids, take_ids
from .._io.parsing.id_parser import parse_id
from .._kernels.core.id_types import Array, Ids
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.string_table import StringArray
from .._utils.text import normalize_text

UNION_HINT = "pass universe='union' (--universe union) to skip this check"


class IdAliasChecker:
    """Checks pairs of covers for ID aliases. It caches the aliases of the last ID table, which many pairs share."""

    _ids: Ids | None = None
    _alias_pairs: Array | None = None  # Each row holds the node indices of two aliases.
    _has_equal_strings: Array  # For each row, whether both IDs have the same str(), like 12 and "12".

    def check_covers(self, x: IncidenceMatrix, y: IncidenceMatrix, cover_names: tuple[str, str]) -> None:
        """Raise TypeError or ValueError if the aligned covers x and y use different aliases of one ID."""
        ids = get_longest_ids([x, y])
        if ids is None or isinstance(ids, np.ndarray):
            return
        if ids is not self._ids:
            self._cache_aliases(ids)
        alias_pairs = self._alias_pairs
        if alias_pairs is None:
            return

        is_in_x, is_in_y = (_get_padded_node_mask(cover, len(ids))[alias_pairs] for cover in (x, y))
        is_conflict = is_in_x.any(axis=1) & is_in_y.any(axis=1) & ~(is_in_x & is_in_y).any(axis=1)
        # A cover that contains both aliases of an ID shows that such aliases are distinct nodes. This exempts only
        # aliases of the same category: a cover with "007" and "7" does not exempt "12" and 12.
        is_within_one_cover = is_in_x.all(axis=1) | is_in_y.all(axis=1)
        is_conflict &= ~np.isin(self._has_equal_strings, self._has_equal_strings[is_within_one_cover])
        if not is_conflict.any():
            return

        row, node_ids = is_conflict.argmax(), convert_to_list(ids)
        id_x = node_ids[alias_pairs[row][is_in_x[row]][0]]
        id_y = node_ids[alias_pairs[row][is_in_y[row]][0]]
        error_type = ValueError if type(id_x) is type(id_y) else TypeError
        raise error_type(
            f"a node ID occurs in different types or spellings; got {id_x!a} in {cover_names[0]} and {id_y!a} in"
            f" {cover_names[1]}. Use the same IDs in both, for example by reading both with read_cover or both with"
            f" pandas, or {UNION_HINT}"
        )

    def _cache_aliases(self, ids: Ids) -> None:
        alias_pairs = _list_alias_pairs(ids)
        self._ids = ids
        self._alias_pairs = np.array(alias_pairs) if alias_pairs else None
        if self._alias_pairs is not None:
            string_columns = (_convert_to_string_array(ids, node_indices) for node_indices in self._alias_pairs.T)
            self._has_equal_strings = np.equal(*string_columns)


def _convert_to_string_array(ids: Ids, node_indices: Array) -> Array:
    return np.array([str(node_id) for node_id in convert_to_list(take_ids(ids, node_indices))], object)


def _get_padded_node_mask(cover: IncidenceMatrix, min_length: int) -> Array:
    return np.pad(cover.get_node_mask(covered=False), (0, max(min_length - cover.node_index_bound, 0)))


def _list_alias_pairs(ids: Ids) -> list[tuple[int, int]]:
    """Return pairs of node indices: the first ID with a canonical form, and each later ID with the same form."""
    if isinstance(ids, StringArray) and all(
        _convert_to_canonical_id(ids[k]) == ids[k] for k in ids.find_noncanonical_strings()
    ):
        return []
    node_ids = convert_to_list(ids)
    if not any(issubclass(id_type, (str, bytes)) for id_type in set(map(type, node_ids))):
        return []
    first_index_by_id: dict[str, int] = {}
    alias_pairs = []
    for node_index, node_id in enumerate(node_ids):
        first_index = first_index_by_id.setdefault(_convert_to_canonical_id(node_id), node_index)
        if first_index != node_index:
            alias_pairs.append((first_index, node_index))
    return alias_pairs


def _convert_to_canonical_id(node_id: Any) -> str:
    if type(node_id) is int:
        return str(node_id)
    text = normalize_text(node_id.decode(errors="replace") if isinstance(node_id, bytes) else str(node_id)).strip()
    return (text.lstrip("0") or "0") if text.isdigit() else str(parse_id(text))
