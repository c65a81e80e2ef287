"""Counters, which compute the intersection sizes of the communities of two covers, and the planner that selects one."""
