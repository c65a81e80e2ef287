"""Cython kernels, which are independent of the public options and of file formats. See docs/design.md."""
