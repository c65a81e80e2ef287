"""Adds hints that name public constructors to the errors of the ingest kernels.

The entry points of the adapters call add_hint in an except clause, so valid input incurs no extra function call.
"""

from collections.abc import Mapping

from .._kernels.ingest.errors import InputTypeError, InvalidCommunityError, UnhashableIdError
from .._kernels.ingest.foreign_arrays import is_foreign_array

ARRAY_ELEMENT_HINT = "Convert each element with .item(), or the entire tensor with .tolist()"
_WEIGHTS_HINT = "If it maps nodes to weights, use Cover.from_communities(communities, threshold=...)"

_HINTS: dict[type[InputTypeError], str] = {
    InvalidCommunityError: "For one label per node, use Cover.from_labels",
    UnhashableIdError: (
        "A cover is a list of communities or a flat list of labels. For the communities of each node, use"
        " Cover.from_memberships; for an image, use Cover.from_labels(np.array(image))"
    ),
}


def add_hint(error: InputTypeError) -> TypeError:
    """Return a builtin TypeError with the message of error, followed by the hint for its type and value."""
    hint = _HINTS[type(error)]
    if isinstance(error, InvalidCommunityError) and isinstance(error.value, Mapping):
        hint = f"{_WEIGHTS_HINT}. {hint}"
    elif is_foreign_array(error.value) and getattr(error.value, "ndim", 0) == 0:
        hint = ARRAY_ELEMENT_HINT
    return TypeError(f"{error}. {hint}")
