"""Coverage-guided fuzzing of the file reader and its tokenizer. See docs/design.md for the build and run commands."""

import io
import sys

import atheris

with atheris.instrument_imports(include=["fastonmi"]):
    import fastonmi as fo
    from fastonmi._io.suggestions import DELIMITER_NAMES as DELIMITERS


def fuzz_read_cover(data):
    """Read data[2:] as a file, with the format selected by data[0] and the delimiter selected by data[1]."""
    if len(data) < 2:
        return
    file_format = (*fo.FORMATS, *[None] * 8)[data[0] % 16]
    delimiter = (*DELIMITERS, *[None] * 11)[data[1] % 16]
    sys.stdin = io.TextIOWrapper(io.BytesIO(data[2:]))
    try:
        cover = fo.read_cover("-", format=file_format, delimiter=delimiter)
    except ValueError as error:
        if str(error).startswith("<stdin>"):  # An intended rejection starts with the file name.
            return
        raise
    expected = 1 if len(cover) > 0 else 0
    assert fo.NMI_max(cover, [set(community) for community in cover], universe="union") == expected


atheris.Setup(sys.argv, fuzz_read_cover)
atheris.Fuzz()
