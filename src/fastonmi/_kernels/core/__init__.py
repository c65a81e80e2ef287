"""Data structures and runtime of the kernels: CSR storage, memory allocation, threading and CPU dispatch."""
