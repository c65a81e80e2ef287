"""Converts fields to IDs: splits list-valued fields, drops missing values and parses integer literals."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport INT64_MAX, INT64_MIN
from libc.string cimport memchr, memcmp, strlen

from ..._kernels.core.memory cimport check_limit
from ..._kernels.ingest.string_table cimport StringArray, get_span

import numpy as np

from ..._kernels.ingest.flatten import flatten_array

# The key of an integer ID is its value, which is greater than MIN_INTEGER_KEY. The key of any other ID is
# STRING_KEY_OFFSET plus the index of its string in the StringTable.
cdef int64_t STRING_KEY_OFFSET = INT64_MIN, MIN_INTEGER_KEY = INT64_MIN // 2

cdef enum TokenType:
    STRING
    INTEGER
    LONG_INTEGER  # An integer outside the range of the integer keys.

cdef enum:
    MAX_INTEGER_LITERAL_LENGTH = 400
    MAX_SCALAR_PREFIX_LENGTH = 12  # The length of "np.float64(" plus the first character of the value.
    KEYS_PER_BLOCK = 0x1000  # The number of keys between two capacity and signal checks; a power of two.


cdef inline const char* skip_digits(const char* cursor, const char* end) noexcept:
    while cursor < end and is_digit(cursor[0]):
        cursor += 1
    return cursor


cdef bint parse_exponent(const char* begin, const char* end, bint is_sign_required, int* exponent) noexcept:
    """Return whether [begin, end) is an exponent of one or two digits, such as e+02, and if so set exponent[0]."""
    cdef bint has_sign = begin + 1 < end and begin[1] in b"+-"
    cdef const char* digits = begin + 1 + has_sign
    cdef Py_ssize_t digit_count = end - digits
    if begin[0] not in b"eE" or (is_sign_required and not has_sign):
        return False
    if not 0 < digit_count <= 2 or skip_digits(digits, end) != end:
        return False
    exponent[0] = (end - 1)[0] - c"0" + 10 * (digits[0] - c"0" if digit_count == 2 else 0)
    if begin[1] == c"-":
        exponent[0] = -exponent[0]
    return True


cdef TokenType parse_integer(const char* begin, const char* end, int64_t* result) noexcept:
    """Return the type of the token [begin, end), and set result[0] if it is INTEGER.

    7, -7, 7.0, 7e+00 and 7.00e0 are integers. 007 is a string, as is the gene name 2310009E13.
    """
    cdef const char* cursor = begin + (begin < end and begin[0] == c"-")
    cdef const char* integer_end = skip_digits(cursor, end)
    if integer_end == cursor or end - begin > MAX_INTEGER_LITERAL_LENGTH:
        return STRING
    if cursor[0] == c"0" and integer_end - cursor > 1:
        return STRING
    cdef bint has_decimal_point = integer_end < end and integer_end[0] == c"."
    cdef const char* mantissa_end = skip_digits(integer_end + 1, end) if has_decimal_point else integer_end
    cdef int exponent = 0
    if mantissa_end == integer_end + 1:  # No digit follows the decimal point.
        return STRING
    if mantissa_end < end and not parse_exponent(mantissa_end, end, not has_decimal_point, &exponent):
        return STRING
    cdef Py_ssize_t integer_digit_count = integer_end - cursor + exponent
    cdef int64_t digit, magnitude = 0, max_magnitude = -MIN_INTEGER_KEY if begin[0] == c"-" else INT64_MAX
    cdef bint is_long = False
    while cursor < mantissa_end or integer_digit_count > 0:
        if cursor == integer_end < mantissa_end:  # Skip the decimal point.
            cursor += 1
        digit = 0
        if cursor < mantissa_end:
            digit, cursor = cursor[0] - c"0", cursor + 1
        if integer_digit_count > 0:
            is_long |= magnitude >= max_magnitude // 10
            magnitude = 0 if is_long else 10 * magnitude + digit
        elif digit:
            return STRING
        integer_digit_count -= 1
    result[0] = -magnitude if begin[0] == c"-" else magnitude
    return LONG_INTEGER if is_long else INTEGER


def parse_id(str token not None):
    """Return token as an int if it is an integer literal, and unchanged otherwise."""
    cdef Py_ssize_t length
    cdef int64_t value = 0
    if not token.isascii():
        return token
    cdef const char* begin = PyUnicode_AsUTF8AndSize(token, &length)
    cdef TokenType token_type = parse_integer(begin, begin + length, &value)
    if token_type != LONG_INTEGER:
        return value if token_type == INTEGER else token
    if token.isdigit():
        return int(token)
    from decimal import Decimal

    return int(Decimal(token))


cdef inline bint is_whitespace(char character) noexcept:
    return character == c" " or c"\t" <= character <= c"\r"


cdef inline Span strip_whitespace(const char* begin, const char* end) noexcept:
    while begin < end and is_whitespace(begin[0]):
        begin += 1
    while begin < end and is_whitespace((end - 1)[0]):
        end -= 1
    return Span(begin, end - begin)


cdef inline bint is_bracket_pair(char opening_bracket, char closing_bracket) noexcept:
    return (
        (opening_bracket == c"[" and closing_bracket == c"]")
        or (opening_bracket == c"(" and closing_bracket == c")")
        or (opening_bracket == c"{" and closing_bracket == c"}")
    )


cdef inline bint has_prefix(const char* begin, const char* end, const char* prefix) noexcept:
    return <size_t>(end - begin) >= strlen(prefix) and memcmp(begin, prefix, strlen(prefix)) == 0


cdef bint has_outer_brackets(Span field) noexcept:
    """Return whether one pair of matching brackets encloses field. This is false for `(a);b(c)`."""
    cdef Py_ssize_t k, depth = 1
    if field.size < 2 or not is_bracket_pair(field.begin[0], field.begin[field.size - 1]):
        return False
    for k in range(1, field.size - 1):
        depth += (field.begin[k] == field.begin[0]) - (field.begin[k] == field.begin[field.size - 1])
        if depth == 0:
            return False
    return True


cdef Span strip_container_syntax(Span field) noexcept:
    """Return field without the constructor call and the brackets of a printed Python container or R vector."""
    cdef const char* end = field.begin + field.size
    cdef const char* prefix
    cdef Span arguments
    if field.size and (end - 1)[0] == c")":
        for prefix in [b"frozenset(", b"set(", b"array(", b"c("]:
            if has_prefix(field.begin, end, prefix):
                arguments = Span(field.begin + strlen(prefix) - 1, field.size - strlen(prefix) + 1)
                if has_outer_brackets(arguments):
                    field = Span(arguments.begin + 1, arguments.size - 2)
                break
    return Span(field.begin + 1, field.size - 2) if has_outer_brackets(field) else field


cdef inline bint is_field_equal(Span field, const char* text) noexcept:
    return <size_t>field.size == strlen(text) and memcmp(field.begin, text, field.size) == 0


cdef inline const char* find_numpy_scalar_value(const char* begin, const char* end) noexcept:
    """Return the start of the value if [begin, end) starts with a scalar repr such as `np.int64(7)`, else NULL."""
    if not has_prefix(begin, end, b"np."):
        return NULL
    cdef const char* parenthesis = <const char*>memchr(begin, c"(", min(end - begin, MAX_SCALAR_PREFIX_LENGTH) - 1)
    return parenthesis + (parenthesis != NULL)


@cython.final
cdef class IdCollector:
    """Accumulates the IDs of the fields that a Tokenizer selects.

    estimated_id_count and byte_count, the length of the text, are capacity hints. Each byte of item_delimiters
    separates the IDs within one field. An empty ID is dropped unless keep_empty is true. An unquoted ID that is in
    missing_tokens is always dropped.
    """

    def __init__(
        self,
        Py_ssize_t estimated_id_count,
        Py_ssize_t byte_count,
        bytes item_delimiters,
        tuple missing_tokens,
        bint keep_empty,
    ):
        self.keys = Buffer(estimated_id_count * sizeof(int64_t))
        self.string_table = StringTable(estimated_id_count, byte_count)
        self.unescaped_strings = []
        self.missing_tokens = missing_tokens
        self.keep_empty = keep_empty
        self.has_item_delimiters = len(item_delimiters) > 0
        for delimiter in item_delimiters:
            self.is_item_delimiter[<unsigned char>delimiter] = True
        for token in missing_tokens:
            self.missing_length_masks[<unsigned char>token[0]] |= 1 << (len(token) % 7)

    cdef int add_key(self, int64_t key) except -1:
        if self.key_count & (KEYS_PER_BLOCK - 1) == 0:
            check_limit(self.key_count + KEYS_PER_BLOCK, "fields")
            self.keys.reserve_capacity((self.key_count + KEYS_PER_BLOCK) * sizeof(int64_t))
            PyErr_CheckSignals()
        (<int64_t*>self.keys.data)[self.key_count] = key
        self.key_count += 1
        return 0

    cdef int add_field(self, const char* begin, const char* end, bint is_quoted) except -1:
        if self.has_item_delimiters:
            return self.add_items(begin, end)
        return self.add_id(strip_whitespace(begin, end), is_quoted)

    cdef int add_escaped_field(self, const char* begin, const char* end, char escape_character) except -1:
        """Add a quoted field in which escape_character, a quote or a backslash, precedes each literal quote."""
        cdef bytes field = begin[:end - begin].replace(b'""' if escape_character == c'"' else b'\\"', b'"')
        self.add_field(field, <const char*>field + len(field), True)
        if self.pending_count:
            self.unescaped_strings.append(field)
        return 0

    cdef int add_items(self, const char* begin, const char* end) except -1:
        """Split the list-valued field [begin, end) at the item delimiters, and add each item."""
        cdef Span field = strip_whitespace(begin, end)
        if is_field_equal(field, b"integer(0)") or is_field_equal(field, b"numeric(0)"):
            self.has_r_numeric_vector = True
            return 0
        if is_field_equal(field, b"character(0)"):
            return 0
        cdef Span items = strip_container_syntax(field)
        cdef bint is_container = items.size < field.size
        if is_container and field.begin[0] == c"c" and (is_digit(items.begin[0]) or items.begin[0] == c"-"):
            self.has_r_numeric_vector = True
        cdef const char* item_end
        cdef const char* scalar_value
        cdef bint has_closing_parenthesis
        begin, end = items.begin, items.begin + items.size
        while begin < end:
            if is_whitespace(begin[0]) or self.is_item_delimiter[<unsigned char>begin[0]]:
                begin += 1
                continue
            scalar_value = find_numpy_scalar_value(begin, end)
            if scalar_value != NULL:
                begin = scalar_value
            elif is_container and (has_prefix(begin, end, b"u'") or has_prefix(begin, end, b'u"')):
                begin += 1  # Python 2 prints this prefix before a string.
            item_end = <const char*>memchr(begin + 1, begin[0], end - begin - 1) if begin[0] in b"'\"" else NULL
            if item_end != NULL:
                self.add_id(strip_whitespace(begin + 1, item_end), True)
                item_end += scalar_value != NULL  # Skip the closing parenthesis of a NumPy scalar.
            else:
                item_end = begin
                while item_end < end and not self.is_item_delimiter[<unsigned char>item_end[0]]:
                    item_end += 1
                has_closing_parenthesis = scalar_value != NULL and (item_end - 1)[0] == c")"
                self.add_id(strip_whitespace(begin, item_end - has_closing_parenthesis), False)
            begin = item_end + 1
        return 0

    cdef int add_id(self, Span token, bint is_quoted) except -1:
        cdef int64_t value = 0
        cdef TokenType token_type
        if token.size == 0:
            if not self.keep_empty:
                return 0
        elif not is_quoted and is_missing_token(self, token):
            return 0
        elif is_digit(token.begin[0]) or token.begin[0] == c"-":
            token_type = parse_integer(token.begin, token.begin + token.size, &value)
            if token_type == INTEGER:
                return self.add_key(value)
            self.has_long_integers |= token_type == LONG_INTEGER
        self.pending_strings[self.pending_count] = token
        self.pending_key_indices[self.pending_count] = self.key_count
        self.pending_count += 1
        self.add_key(STRING_KEY_OFFSET)
        return self.intern_pending_strings() if self.pending_count == STRING_BATCH_SIZE else 0

    cdef int intern_pending_strings(self) except -1:
        """Intern pending_strings, and add the index of each string to its key."""
        cdef int32_t[STRING_BATCH_SIZE] string_indices
        cdef Py_ssize_t k
        self.string_table.intern_strings(self.pending_strings, self.pending_count, string_indices)
        for k in range(self.pending_count):
            (<int64_t*>self.keys.data)[self.pending_key_indices[k]] += string_indices[k]
        self.string_count += self.pending_count
        self.pending_count = 0
        self.unescaped_strings.clear()
        return 0

    def finalize_ids(self):
        """Return (the IDs, None) if all are integer keys, and otherwise (indices into ids, ids)."""
        self.intern_pending_strings()
        keys = self.keys.block[:self.key_count * sizeof(int64_t)].view(np.int64)
        strings = self.string_table.strings
        if not self.string_count:
            return keys, None
        if self.string_count == self.key_count and not self.has_long_integers:
            return keys.astype(np.int32), strings  # The low 32 bits of a string key are the string index.
        id_indices, distinct_keys = flatten_array(keys).factorize_values()
        ids = [
            key if key > MIN_INTEGER_KEY else parse_id(strings[key - STRING_KEY_OFFSET])
            for key in distinct_keys.tolist()
        ]
        if not self.has_long_integers:
            return id_indices, ids
        # Different literals of one long integer have different keys, so ids can contain duplicates.
        merged_indices, ids = flatten_array(ids).factorize_values()
        return merged_indices[id_indices], ids if type(ids) is list else ids.tolist()


cdef inline bint is_missing_token(IdCollector collector, Span token) except -1:
    cdef bytes missing_token
    # The filter on the first byte and the length avoids the comparison loop for almost all tokens.
    if (collector.missing_length_masks[<unsigned char>token.begin[0]] >> (token.size % 7)) & 1:
        for missing_token in collector.missing_tokens:
            if len(missing_token) == token.size and memcmp(<const char*>missing_token, token.begin, token.size) == 0:
                return True
    return False


def parse_ids(StringArray tokens not None):
    """Parse each of tokens as one ID, and return the result of IdCollector.finalize_ids."""
    cdef Py_ssize_t i
    cdef IdCollector collector = IdCollector(tokens.string_count, 0, b"", (), True)
    for i in range(tokens.string_count):
        collector.add_id(get_span(tokens, i), True)
    return collector.finalize_ids()
