"""Counts node pairs for Omega and BCubed, without computing the overlaps of communities.

The side of a community is 0 if it belongs to x, and 1 if it belongs to y. A class is an equivalence class of nodes with
the same communities. Its weight is its number of nodes, and its degree is its number of communities. The shared count
of two nodes or classes is the number of communities of one side that contain both.
"""
