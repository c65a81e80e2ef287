"""Rejects two covers whose node IDs are inconsistent."""
