"""Defines the public Cover class and its pickle format."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Any, Literal, NoReturn

import numpy as np

from ._adapters.builders import build_from_csr
from ._adapters.communities import read_csr
from ._adapters.dispatch import read_object
from ._adapters.duplicates import count_duplicate_communities, drop_duplicate_communities
from ._adapters.hierarchy import LEVEL_CONSTRAINT, read_module_paths
from ._adapters.ids import (
    convert_to_builtin,
    convert_to_list,
    get_community_names,
    get_node_ids,
    get_node_indices,
    get_overlapping_node_mask,
    take_ids,
)
from ._adapters.labels import is_collection, read_labels
from ._adapters.matrix import read_matrix
from ._adapters.memberships import read_memberships
from ._adapters.named_communities import read_named_communities
from ._kernels.core.id_types import Ids, NodePositions
from ._kernels.core.incidence import IncidenceMatrix
from ._kernels.ingest.flatten import flatten_array
from ._utils.param_validation import WORKERS_CONSTRAINT, create_choice_constraint, normalize_workers, validate_params


class Cover:
    """A validated sequence of communities that is immutable, picklable and thread-safe.

    Empty communities are dropped, and duplicate members are counted once. Iteration yields each community as a list
    of the node IDs of the input, and `cover[k]` returns the community at index k.

    Args:
        source: A list of communities, one label per node, the result object of a graph library, or a Cover.
        workers: The maximum number of threads. The default is the number of available cores.

    Example:
        >>> cover = fo.Cover([[1, 2, 2], [], [2, 3]])
        >>> len(cover), cover[0], list(cover)
        (2, [1, 2], [[1, 2], [2, 3]])
    """

    __slots__ = ("_format", "_incidence")
    _incidence: IncidenceMatrix
    _format: str

    @validate_params(workers=WORKERS_CONSTRAINT)
    def __new__(cls, source: Any, *, workers: int | None = None) -> Cover:
        return wrap_incidence(convert_to_incidence(source, normalize_workers(workers)))

    @staticmethod
    @validate_params(workers=WORKERS_CONSTRAINT)
    def from_csr(indptr: Any, indices: Any, *, workers: int | None = None) -> Cover:
        """Construct a cover from compressed sparse row (CSR) arrays. This is the fastest constructor.

        Args:
            indptr: The integer offsets of the communities. Community k is `indices[indptr[k]:indptr[k + 1]]`.
            indices: The integer node IDs of all communities, concatenated.
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, which shares no memory with `indptr` or `indices`.

        Example:
            >>> list(fo.Cover.from_csr([0, 2, 5], [1, 2, 2, 3, 4]))
            [[1, 2], [2, 3, 4]]
        """
        return wrap_incidence(read_csr(indptr, indices, normalize_workers(workers)))

    @staticmethod
    @validate_params(workers=WORKERS_CONSTRAINT)
    def from_communities(communities: Any, *, threshold: float | None = None, workers: int | None = None) -> Cover:
        """Construct a cover from communities, even if their layout would be ambiguous for `Cover(source)`.

        Args:
            communities: A dict or Series that maps community names to members, or an iterable of member lists.
            threshold: The minimum weight of a membership, inclusive. It applies to soft communities, each of which is
                a dict or Series that maps nodes to weights, or (node, weight) pairs. A node whose weights are all
                lower remains a node of the cover. If it is None, a dict must contain only 0 and 1.
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, with the keys as its community names. `Comparison.matches` reports these names.

        Example:
            >>> fo.Cover.from_communities({"ribosome": ["RPL3", "RPL4"]}).names
            ['ribosome']
            >>> list(fo.Cover.from_communities({"a": {7: 0.9, 8: 0.1}}, threshold=0.5))
            [[7]]
        """
        return wrap_incidence(read_named_communities(communities, threshold, normalize_workers(workers)))

    @staticmethod
    @validate_params(workers=WORKERS_CONSTRAINT)
    def from_labels(labels: Any, *, ignore: Any = None, workers: int | None = None) -> Cover:
        """Construct a cover from one label per node.

        Args:
            labels: A list, array, Series or dict. An array may be an image with any number of dimensions, whose
                pixels are indexed in C order. None and NaN denote no community.
            ignore: A label, or a list of labels, that also denotes no community. An integer such as -1 also matches
                its string form "-1".
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, with the labels as its community names.

        Example:
            >>> list(fo.Cover.from_labels([7, 7, -1, 3], ignore=-1))
            [[0, 1], [3]]
        """
        ignore = convert_to_builtin(ignore)
        ignored_labels = set(map(convert_to_builtin, ignore)) if is_collection(ignore) else set()
        # A tuple can be a collection of labels or a single label, so it is treated as both.
        if ignore is not None and (isinstance(ignore, tuple) or not is_collection(ignore)):
            ignored_labels.add(ignore)
        # Scanpy stores integer labels as strings.
        ignored_labels |= {str(label) for label in ignored_labels if type(label) is int}
        return wrap_incidence(read_labels(labels, ignored_labels, normalize_workers(workers)))

    @staticmethod
    @validate_params(workers=WORKERS_CONSTRAINT)
    def from_memberships(memberships: Any, *, threshold: float | None = None, workers: int | None = None) -> Cover:
        """Construct a cover from the communities of each node.

        Args:
            memberships: A dict or column that maps each node to its communities, an iterable of (node, communities)
                tuples, or a DataFrame with these two columns. A node may occur more than once, and a single community
                does not have to be wrapped in a list.
            threshold: The minimum weight of a membership, inclusive. It applies to soft memberships, in which each
                node has a dict that maps communities to weights, or (community, weight) pairs. If it is None, weights
                are rejected, except in dicts that contain only 0 and 1.
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, with the community names of `memberships`.

        Example:
            >>> list(fo.Cover.from_memberships({"ann": ["a", "b"], "bo": "b"}))
            [['ann'], ['ann', 'bo']]
            >>> fo.Cover.from_memberships({7: {"a": 0.9, "b": 0.1}}, threshold=0.5).names
            ['a']
        """
        return wrap_incidence(read_memberships(memberships, threshold, normalize_workers(workers)))

    @staticmethod
    @validate_params(nodes=create_choice_constraint(("rows", "columns")), workers=WORKERS_CONSTRAINT)
    def from_matrix(
        F: Any,
        *,
        nodes: Literal["rows", "columns"],
        ids: Any = None,
        threshold: float | None = None,
        workers: int | None = None,
    ) -> Cover:
        """Construct a cover from a membership matrix.

        Args:
            F: A DataFrame, a sparse matrix of SciPy, CuPy or PyTorch, or any array that implements DLPack or the
                array API. A matrix on a GPU is thresholded there, and only its memberships are transferred. The index
                and the column names of a DataFrame become the node IDs and the community names.
            nodes: The axis of F that corresponds to the nodes, "rows" or "columns".
            ids: The node IDs along that axis, in order, such as `list(graph)`. The default is the axis labels of a
                DataFrame, and otherwise 0, 1, 2, and so on.
            threshold: The minimum weight of a membership: the test is `F >= threshold`, with `threshold` rounded to
                the dtype of F. If it is None, F must contain only 0 and 1.
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, which includes the nodes that have no community.

        Example:
            >>> list(fo.Cover.from_matrix([[0.9, 0.1], [0.5, 0.7]], nodes="rows", threshold=0.5))
            [[0, 1], [1]]
        """
        return wrap_incidence(read_matrix(F, nodes, ids, threshold, normalize_workers(workers)))

    @staticmethod
    @validate_params(level=LEVEL_CONSTRAINT, workers=WORKERS_CONSTRAINT)
    def from_module_paths(
        paths: Any, *, level: int | Literal["all"] | None = None, workers: int | None = None
    ) -> Cover:
        """Construct a cover from one level of a hierarchy, such as the result of Infomap's `get_multilevel_modules`.

        A module is a prefix of a path, so (1, 2) and (2, 2) are different modules.

        Args:
            paths: A dict or Series that maps each node to its path of modules from the top, such as (1, 2) or "1:2".
                A node that occurs more than once in the index of a Series is in the modules of all of its paths.
            level: The modules to select. 1, 2, and so on select the modules at that depth, and a node with a shorter
                path stays in its finest module. -1 selects the finest module of each node. "all" selects every module
                of every depth once, which gives a nested cover. If it is None, the hierarchy must have only one level.
            workers: The maximum number of threads. The default is the number of available cores.

        Returns:
            The cover, in which the name of each community is its prefix as text, such as "1:2".

        Example:
            >>> paths = {7: (1, 2), 8: (1, 3), 9: (2,)}
            >>> list(fo.Cover.from_module_paths(paths, level=1))
            [[7, 8], [9]]
            >>> fo.Cover.from_module_paths(paths, level=-1).names
            ['1:2', '1:3', '2']
        """
        return wrap_incidence(read_module_paths(paths, level, normalize_workers(workers)))

    @property
    def names(self) -> list[Hashable]:
        """The label or name of each community, or its index in the input if it has neither.

        >>> fo.Cover(["a", "a", "b"]).names
        ['a', 'b']
        """
        return convert_to_list(get_community_names(self._incidence))

    @property
    def nodes(self) -> list[Hashable]:
        """The IDs of all nodes in the input, including the nodes that have no community.

        >>> fo.Cover([5, None, 5]).nodes
        [0, 1, 2]
        """
        return convert_to_list(get_node_ids(self._incidence))

    @property
    def format(self) -> str | None:
        """The file format that `read_cover` used for this cover, or None. Pickling does not preserve it.

        >>> fo.read_cover("examples/truth.txt").format
        'lines'
        """
        return getattr(self, "_format", None)

    def describe(self) -> dict[str, float]:
        """Return summary statistics of the cover.

        Returns:
            A dict with the counts of `communities`, `nodes`, `covered_nodes` (in at least one community),
            `overlapping_nodes` (in at least two) and `memberships`, the `smallest`, `median` and `largest`
            community size, and the count of `duplicate_communities`, which `drop_duplicates` would drop. The sizes
            are 0 if the cover has no community.

        Example:
            >>> fo.Cover([[1, 2], [2, 3, 4]]).describe()
            {'communities': 2, 'nodes': 4, 'covered_nodes': 4, 'overlapping_nodes': 1, 'memberships': 5,
             'smallest': 2, 'median': 2.5, 'largest': 3, 'duplicate_communities': 0}
        """
        incidence = self._incidence
        sizes = incidence.get_sizes() if incidence.community_count else np.zeros(1, np.int64)
        return {
            "communities": incidence.community_count,
            "nodes": incidence.node_count,
            "covered_nodes": incidence.covered_node_count,
            "overlapping_nodes": int(np.count_nonzero(get_overlapping_node_mask(incidence))),
            "memberships": incidence.membership_count,
            "smallest": int(sizes.min()),
            "median": float(np.median(sizes)),
            "largest": incidence.max_community_size,
            "duplicate_communities": count_duplicate_communities(incidence, normalize_workers(None)),
        }

    def drop_duplicates(self) -> Cover:
        """Return a cover with only the first of each set of communities that have the same members.

        The scores count each duplicate as a separate community, so duplicates in only one of two covers lower them.

        Returns:
            The cover, with the same nodes. The remaining communities keep their order and their names.

        Example:
            >>> cover = fo.Cover.from_communities({"a": [1, 2], "b": [2, 3], "c": [2, 1]})
            >>> cover.describe()["duplicate_communities"], cover.drop_duplicates().names
            (1, ['a', 'b'])
        """
        return wrap_incidence(drop_duplicate_communities(self._incidence, normalize_workers(None)), self.format)

    def __len__(self) -> int:
        return self._incidence.community_count

    def __getitem__(self, index: int) -> list[Hashable]:
        if not hasattr(index, "__index__"):
            raise TypeError(
                f"index must be an integer; got {index!r}. To select a community by name, use"
                " cover[cover.names.index(name)]"
            )
        community_index, community_count = operator.index(index), len(self)
        if not -community_count <= community_index < community_count:
            raise IndexError(f"index {index} is out of range for a cover of {community_count:,} communities")
        members = self._incidence.get_community(community_index % community_count)
        return convert_to_list(take_ids(self._incidence.ids, members))

    def __iter__(self) -> Iterator[list[Hashable]]:
        indptr, members = self._incidence.convert_to_csr_arrays()
        for start, stop in pairwise(indptr.tolist()):
            yield convert_to_list(take_ids(self._incidence.ids, members[start:stop]))

    def __repr__(self) -> str:
        return f"<Cover of {len(self):,} communities and {self._incidence.node_count:,} nodes>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set the attribute {name!r}: Cover is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"cannot delete the attribute {name!r}: Cover is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        # This is pickle format 3. Format 2 lacks the position keys "vertex", "name" and "_nx_name". In format 1,
        # positions has still fewer keys and no shape.
        # The arguments have only built-in types, so that a pickle is independent of fastonmi and NumPy internals.
        incidence = self._incidence
        indptr, members = incidence.convert_to_csr_arrays()
        node_indices = get_node_indices(incidence).astype(np.int32)
        sequences = indptr, members, node_indices, incidence.ids, get_community_names(incidence)
        return _load, (*map(_serialize_sequence, sequences), incidence.positions and tuple(incidence.positions))


def _serialize_sequence(values: Ids | None) -> Any:
    """Return a (dtype, bytes) tuple for an integer array, a list for any other sequence, or None for None."""
    if not isinstance(values, np.ndarray):
        return None if values is None else convert_to_list(values)
    dtype = f"<i{values.itemsize}"
    return dtype, values.astype(dtype, copy=False).tobytes()


def _deserialize_sequence(serialized_values: Any) -> Any:
    if not isinstance(serialized_values, tuple):
        return serialized_values
    dtype, buffer = serialized_values
    return np.frombuffer(buffer, dtype)


def _load(indptr: Any, members: Any, node_indices: Any, ids: Any, community_names: Any, positions: Any) -> Cover:
    """Restore a pickled Cover. Stored pickles reference this function, so its name and module must not change."""
    indptr, members, node_indices, ids, community_names = map(
        _deserialize_sequence, (indptr, members, node_indices, ids, community_names)
    )
    incidence = build_from_csr(members, indptr, 0, nodes=node_indices)
    if incidence.ids is not None:  # build_from_csr factorized the stored node indices.
        ids = take_ids(ids, np.asarray(incidence.ids))
    has_string_ids = isinstance(ids, list) and set(map(type, ids)) == {str}
    if has_string_ids:
        ids = flatten_array(ids).ids
    positions = positions and NodePositions(*positions)
    return wrap_incidence(incidence.replace_metadata(ids=ids, community_names=community_names, positions=positions))


def wrap_incidence(incidence: IncidenceMatrix, file_format: str | None = None) -> Cover:
    """Wrap incidence in a Cover without validation. file_format becomes Cover.format."""
    cover = object.__new__(Cover)
    object.__setattr__(cover, "_incidence", incidence)
    if file_format:
        object.__setattr__(cover, "_format", file_format)
    return cover


def convert_to_incidence(source: Any, workers: int) -> IncidenceMatrix:
    """Return the IncidenceMatrix of a Cover, or convert any other supported input."""
    return source._incidence if type(source) is Cover else read_object(source, workers)
