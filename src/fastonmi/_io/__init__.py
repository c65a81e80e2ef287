"""Converts a file to an IncidenceMatrix. The entry point is reader.read_file.

This module must import nothing, so that computing a score never loads the sniffer.
"""
