"""Converts Python objects and unchecked integers to a validated IncidenceMatrix, and derives covers from one."""
