"""Parses bytes under a known Layout, and detects nothing."""
