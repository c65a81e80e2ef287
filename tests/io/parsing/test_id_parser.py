"""Tests of converting a field to a node ID."""

from hypothesis import given
from hypothesis import strategies as st

from fastonmi._io.parsing.id_parser import parse_id

INTEGERS = st.integers(-(10**25), 10**25)
ZERO_COUNTS = st.integers(0, 30)


@given(INTEGERS, ZERO_COUNTS)
def test_parse_id_converts_integral_literals_exactly(value, zero_count):
    sign = "-" if value < 0 else ""
    digits = str(abs(value))
    zeros = "0" * zero_count
    decimal_literal = f"{value}.0{zeros}"
    scientific_literal = f"{sign}{digits[0]}.{digits[1:]}0{zeros}e+{len(digits) - 1:02}"
    assert parse_id(str(value)) == parse_id(decimal_literal) == parse_id(scientific_literal) == value


@given(INTEGERS, ZERO_COUNTS)
def test_parse_id_returns_fractional_literal_as_string(value, zero_count):
    fractional_literal = f"{value}.{'0' * zero_count}1"
    assert parse_id(fractional_literal) == fractional_literal
