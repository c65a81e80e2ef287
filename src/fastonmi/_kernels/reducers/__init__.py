"""Reducers, which aggregate the overlaps that a score needs, and the linear assignment that some scores solve."""
