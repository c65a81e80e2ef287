"""Computes scores from a pair of covers."""

from .registry import SCORES

__all__ = ["SCORES"]
