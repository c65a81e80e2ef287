"""Defines the errors for input of an invalid type. They contain no hint, since _adapters adds that."""

import reprlib


class InputTypeError(TypeError):
    """An element of the input, stored in value, has a type that cannot be flattened."""

    value: object


class UnhashableIdError(InputTypeError):
    """A node ID or a label is not hashable."""

    def __init__(self, value: object) -> None:
        super().__init__(value)
        self.value = value

    def __str__(self) -> str:
        return f"a node ID or label must be hashable; got {reprlib.repr(self.value)}"


class InvalidCommunityError(InputTypeError):
    """The element at community_index is not a one-dimensional collection of nodes."""

    def __init__(self, value: object, community_index: int) -> None:
        super().__init__(value, community_index)
        self.value = value
        self.community_index = community_index

    def __str__(self) -> str:
        return (
            f"community {self.community_index} must be a list, set, tuple, range or 1-D array of nodes;"
            f" got {reprlib.repr(self.value)}"
        )
