"""Selects the adapter for an input by its type, and rejects ambiguous input."""

from __future__ import annotations

import os
import reprlib
from collections.abc import ItemsView, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .builders import build_from_ragged
from .communities import MATRIX_HINT, check_no_csr_tuple, is_builtin_community_list, read_communities
from .dataframes import is_column
from .graph_libraries import read_library_object
from .hints import add_hint
from .ids import has_type_attribute
from .labels import is_collection, read_labels


def read_object(source: Any, workers: int) -> IncidenceMatrix:
    """Infer the layout of source and read it. Raise TypeError or ValueError if it is unsupported or ambiguous."""
    try:
        if is_builtin_community_list(source):
            first_row = source[0]
            return read_communities(flatten_collections(source), first_row, workers)
        if getattr(source, "ndim", 1) == 1:  # A foreign array with more dimensions is rejected without a transfer.
            source = convert_to_numpy(source)
        if type(source) is np.ndarray and source.ndim == 1 and source.dtype != object:
            return read_labels(source, (), workers, is_inferred=True)
        _check_source_type(source)
        if (cover := read_library_object(source, workers)) is not None:
            return cover
        if isinstance(source, Mapping) or is_column(source):
            return read_labels(source, (), workers, is_inferred=True)
        if getattr(source, "ndim", 1) > 1 or has_type_attribute(source, "columns"):
            raise TypeError(
                f"ambiguous input of type {type(source).__name__} and shape {tuple(getattr(source, 'shape', '?'))}:"
                f" {MATRIX_HINT}; for a label image, use Cover.from_labels(image); for a node column and a community"
                " column, use Cover.from_memberships(frame[[nodes, communities]]); for one community per row, pass"
                " a list of the rows as sets; for one run per row of an array or per column of a frame, use"
                " pairwise([truth], runs)"
            )
        if not is_collection(source):
            raise TypeError(f"a cover must be a list of communities or of labels; got {reprlib.repr(source)}")
        if has_type_attribute(source, "__array__") and getattr(source, "dtype", object) != np.dtype(object):
            return read_labels(source, (), workers, is_inferred=True)
        check_no_csr_tuple(source)
        return _read_iterable(source, workers)
    except InputTypeError as error:
        raise add_hint(error) from None


def _check_source_type(source: Any) -> None:
    """Raise TypeError if source is a string, a path, a file object or an iterable of ambiguous pairs."""
    if isinstance(source, (str, bytes, bytearray, os.PathLike)) or has_type_attribute(source, "readline"):
        raise TypeError(
            f"a cover must not be a string, path or file object; got {reprlib.repr(source)}. Read a file with"
            " read_cover(path)"
        )
    if isinstance(source, (ItemsView, zip, enumerate)):
        raise TypeError(
            f"ambiguous input: the pairs of the {type(source).__name__} object could be (node, communities) or"
            " (community, nodes): pass dict(pairs) if they are the items of a dict. Otherwise use"
            " Cover.from_memberships(pairs), or pass only the communities"
        )


def _read_iterable(source: Any, workers: int) -> IncidenceMatrix:
    """Read source as communities if its first item is a collection, and otherwise as labels."""
    iterator = iter(source)
    for first_item in iterator:
        items = source if isinstance(source, (list, tuple, range)) else chain([first_item], iterator)
        if is_collection(first_item):
            return read_communities(flatten_collections(items), first_item, workers)
        if isinstance(source, Set):
            raise TypeError(
                f"labels must be ordered; got the set {reprlib.repr(source)}. For a single community, wrap the set in"
                " a list"
            )
        return read_labels(items, (), workers, is_inferred=True)
    return build_from_ragged(flatten_collections(()), workers)
