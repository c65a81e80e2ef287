"""Types of the node IDs and community names, which the kernels store but do not interpret."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


class LazyIds(Protocol):
    """A sequence of IDs that are converted to Python objects on demand. The method names are those of np.ndarray."""

    def __len__(self) -> int: ...
    def take(self, indices: Array, /) -> Array | list[Any]: ...
    def tolist(self) -> list[Any]: ...


# An Array of IDs contains 64-bit integers, whereas a list contains arbitrary hashable values.
Ids = Array | LazyIds | list[Any]


class NodePositions(NamedTuple):
    """Metadata of an input that has one entry per node, such as a label vector."""

    # The source of each entry's node ID. "vertex" denotes a vertex index, and the last two are igraph attributes.
    key: Literal["position", "default index", "index", "matrix", "file", "vertex", "name", "_nx_name"]
    length: int  # The number of entries.
    shape: tuple[int, ...] | None = None  # The shape of the input, if it is a label image.
