"""Adapters that convert Python objects to a validated IncidenceMatrix."""
