"""Formats names as labels, and fits tick labels to the length of an axis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

from matplotlib.axis import Axis

from .._utils.text import escape_unprintable
from .figure import MIN_FONT_POINTS, get_font_points

MAX_COVER_NAME_LENGTH = 30
LINE_SPACING_EM = 1.15  # The minimum distance between adjacent tick labels, as a multiple of the font size.
MIN_LINE_POINTS = MIN_FONT_POINTS * LINE_SPACING_EM


def format_label(name: object, max_length: int) -> str:
    """Return `name` as one printable line, truncated in the middle to `max_length` characters.

    The result may contain dollar signs, so the caller must draw it with `parse_math=False`.
    """
    label = escape_unprintable(" ".join(str(name).split()))
    if len(label) <= max_length:
        return label
    prefix_length = max_length // 2
    suffix_length = max_length - prefix_length - 1
    return f"{label[:prefix_length]}…{label[-suffix_length:]}"


def format_labels(names: Iterable[object], max_length: int) -> list[str]:
    """Apply `format_label` to each of `names`, and join the items of a tuple with commas.

    If distinct names would get equal labels, as long file paths can, truncate their common prefix first.
    """
    labels = [", ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    has_collision = len({format_label(label, max_length) for label in labels}) < len(set(labels))
    if has_collision:
        context_length = max_length // 4
        start_index = _compute_common_prefix_length(labels) - context_length
        if start_index > 0:
            labels = [f"…{label[start_index:]}" for label in labels]
    return [format_label(label, max_length) for label in labels]


def _compute_common_prefix_length(labels: list[str]) -> int:
    # The common prefix of all labels equals that of the lexicographic minimum and maximum.
    min_label, max_label = min(labels), max(labels)
    return next((i for i, character in enumerate(min_label) if character != max_label[i]), len(min_label))


def set_tick_labels(axis: Axis, labels: Sequence[str], length_points: float, **text_properties: Any) -> None:
    """Label the positions 0, 1, 2, ... of an axis whose length is `length_points`.

    If the labels would overlap, reduce the font size to MIN_FONT_POINTS, and then label only every k-th position.
    """
    points_per_label = length_points / max(len(labels), 1)
    step = max(ceil(MIN_LINE_POINTS / points_per_label), 1)
    font_points = min(get_font_points(), step * points_per_label / LINE_SPACING_EM)
    positions = range(0, len(labels), step)
    axis.set_ticks(positions, labels[::step], parse_math=False, fontsize=font_points, **text_properties)
