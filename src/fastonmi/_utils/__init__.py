"""Utilities for all Python layers: parameter validation, progress bars and Unicode handling."""
