"""Splits text into rows of fields according to a Dialect, and passes the selected fields to IdCollector objects."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.string cimport memchr, memcmp

from .id_parser cimport IdCollector, is_digit

import numpy as np

# Byte classes. The code compares them with < and >, so their order is significant.
cdef enum:
    CONTENT
    WHITESPACE  # Includes Dialect.collapsing_delimiters.
    DELIMITER
    LINE_END

cdef enum:
    MAX_FAST_PATH_DIGITS = 18  # Any integer with this many digits fits in int64_t.
    SIGNAL_CHECK_MASK = 0xFFF
    SKIP_BLOCK_BYTES = 32
    MAX_EXCERPT_BYTES = 40
    MAX_COUNTER_BLOCK_BYTES = 224  # The largest multiple of 32 bytes whose count fits in an 8-bit counter.


class MalformedRowError(Exception):
    """Raised for a row that violates the Dialect. The arguments are the line number and the message."""


cdef str decode_excerpt(const char* begin, const char* end):
    """Return at most MAX_EXCERPT_BYTES bytes from begin to end as text, for an error message."""
    cdef bytes excerpt = begin[:min(end - begin, <Py_ssize_t>MAX_EXCERPT_BYTES)]
    return excerpt.decode("utf-8", "ignore")  # The limit can split a multibyte character.


cdef object create_unterminated_field_error(line_number, const char* begin, const char* end):
    return MalformedRowError(line_number, f"unterminated quoted field; got {decode_excerpt(begin, end)!r}")


cdef struct FieldRange:
    Py_ssize_t start, stop, step


cdef inline bint is_field_in_range(FieldRange field_range, Py_ssize_t field_index) noexcept:
    return field_range.start <= field_index < field_range.stop and (
        field_range.step == 1 or (field_index - field_range.start) % field_range.step == 0
    )


cdef inline Py_ssize_t find_next_field_in_range(FieldRange field_range, Py_ssize_t field_index) noexcept:
    """Return a lower bound on the first index from field_index that field_range contains, or INT32_MAX if none."""
    return max(field_range.start, field_index) if field_index < field_range.stop else INT32_MAX


def inspect_text(bytes text not None):
    """Return the number of LF bytes in text, and whether text is ASCII without CR and NUL bytes, from a single pass."""
    cdef const signed char* block = <const signed char*><const char*>text
    cdef const signed char* text_end = block + len(text)
    cdef Py_ssize_t k, block_size, newline_count = 0
    cdef unsigned char block_newline_count, has_special_byte = False
    while block < text_end:
        block_size, block_newline_count = min(text_end - block, MAX_COUNTER_BLOCK_BYTES), 0
        for k in range(block_size):  # The compiler vectorizes this loop, because it has no branch.
            block_newline_count += block[k] == c"\n"
            has_special_byte |= (block[k] <= 0) | (block[k] == c"\r")
        newline_count += block_newline_count
        block += block_size
    return newline_count, not has_special_byte


@cython.final
cdef class Tokenizer:
    """A single-pass tokenizer for UTF-8 with LF line endings. A row is a line that is neither blank nor a comment."""

    cdef readonly Py_ssize_t line_number  # The 1-based line number of the most recent row.
    cdef bytes text, header
    cdef const char* line_start  # The start of the next unconsumed line.
    cdef const char* text_end  # Points to the NUL terminator, whose class is LINE_END.
    cdef Py_ssize_t consumed_line_count, min_field_count, max_field_count
    # A line with a comment prefix is a row if it has at least this many fields. 0 disables the exception.
    cdef Py_ssize_t min_comment_like_field_count
    cdef unsigned char[256] byte_classes
    cdef int max_field_byte_class  # An unquoted field ends at the first byte of a greater class.
    cdef char delimiter
    cdef bint has_names, has_hashtags
    cdef IdCollector first_collector, second_collector
    cdef FieldRange[2] field_ranges  # The fields that first_collector and second_collector receive.

    def __init__(self, bytes text not None, dialect):
        self.text, self.header = text, dialect.header
        self.line_start, self.text_end = text, <const char*>text + len(text)
        self.has_names, self.has_hashtags = dialect.has_names, dialect.has_hashtags
        self.min_field_count = min(dialect.min_field_count, INT32_MAX)
        self.max_field_count = dialect.max_field_count or INT32_MAX
        self.min_comment_like_field_count = dialect.field_count if dialect.has_comment_like_rows else 0
        # Bytes 0 to 32 are the ASCII control characters and the space.
        for byte in (*range(33), *dialect.collapsing_delimiters.encode()):
            self.byte_classes[<unsigned char>byte] = WHITESPACE
        if dialect.delimiter:
            self.delimiter = ord(dialect.delimiter)
            self.byte_classes[<unsigned char>self.delimiter] = DELIMITER
            self.max_field_byte_class = WHITESPACE
        self.byte_classes[0] = self.byte_classes[c"\n"] = LINE_END
        cdef Py_ssize_t skipped_line_count = min(dialect.skip_lines, len(text))
        while self.line_start < self.text_end and self.consumed_line_count < skipped_line_count:
            self.consume_line(self.line_start)

    cdef inline int get_byte_class(self, const char* cursor) noexcept:
        return self.byte_classes[<unsigned char>cursor[0]]

    cdef inline bint has_delimiter(self) noexcept:
        """Return whether Dialect.delimiter is set, in which case a field can be empty or contain whitespace."""
        return self.max_field_byte_class == WHITESPACE

    cdef inline void consume_line(self, const char* cursor) noexcept:
        """Advance line_start past the end of the line that contains cursor."""
        if cursor[0] != c"\n":
            cursor = <const char*>memchr(cursor, c"\n", self.text_end - cursor)
        self.line_start = self.text_end if cursor == NULL else cursor + 1
        self.consumed_line_count += 1

    cdef inline bint is_comment(self, const char* cursor) except -1:
        if cursor[0] == c'"':  # Spreadsheet programs quote a comment that contains a comma.
            return cursor[1] in b"#%" and cursor[2] == c" " and not self.is_table_row()
        if cursor[0] == c"#":
            is_hashtag = self.has_hashtags and self.get_byte_class(cursor + 1) == CONTENT
            return cursor[1] == c" " or not (is_hashtag or self.is_table_row())
        if cursor[0] == c"%":
            return not self.is_table_row()
        return cursor[0] == c"`" and cursor[1] == c"`" and cursor[2] == c"`"  # A Markdown code fence.

    cdef bint is_table_row(self) except -1:
        """Return whether the line at line_start, which has a comment prefix, has the field count of a table row."""
        try:
            return 0 < self.min_comment_like_field_count <= self.peek_field_count()
        except MalformedRowError:
            return False

    cdef inline bint is_header(self, const char* cursor) noexcept:
        cdef Py_ssize_t header_length = len(self.header)
        cdef const char* header = self.header
        return (
            0 < header_length <= self.text_end - cursor
            and self.get_byte_class(cursor + header_length) == LINE_END
            and memcmp(cursor, header, header_length) == 0
        )

    cdef inline bint seek_next_row(self) except -1:
        """Advance line_start past blank lines, comments and headers, and return whether a row starts there."""
        cdef const char* cursor
        while self.line_start < self.text_end:
            cursor = self.line_start
            while self.get_byte_class(cursor) == WHITESPACE:
                cursor += 1
            if not (self.is_comment(cursor) or self.is_header(self.line_start)):
                while CONTENT < self.get_byte_class(cursor) < LINE_END:
                    cursor += 1
                if self.get_byte_class(cursor) == CONTENT:
                    self.line_number = self.consumed_line_count + 1
                    return True
            self.consume_line(cursor)
        return False

    def read_next_line(self):
        """Return the start and end byte offsets of the next row's line, or None at the end of the text."""
        if not self.seek_next_row():
            return None
        cdef Py_ssize_t start_offset = self.line_start - <const char*>self.text
        self.consume_line(self.line_start)
        return start_offset, self.line_start - <const char*>self.text

    def scan_rows(self, list selections not None, Py_ssize_t max_row_count, Py_ssize_t row_step):
        """Collect the selected fields of every row_step-th row, from at most max_row_count rows.

        selections contains one or two (field slice, IdCollector) pairs. Return a 2D array with one indptr per pair,
        which delimits the IDs of each row in that collector.
        """
        cdef Py_ssize_t k, collected_row_count = 0, scanned_row_count = 0
        field_slices = [fields for fields, _ in selections]
        cdef bint has_negative_bound = any(min(fields.start or 0, fields.stop or 0) < 0 for fields in field_slices)
        self.first_collector, self.second_collector = selections[0][1], selections[len(selections) - 1][1]
        indptrs = np.zeros((len(selections), max_row_count + 1), np.int32)
        cdef int32_t[:, ::1] indptrs_view = indptrs
        self.set_field_ranges(field_slices, INT32_MAX)
        while collected_row_count < max_row_count and self.seek_next_row():
            if has_negative_bound:
                self.set_field_ranges(field_slices, self.peek_field_count())
            if row_step == 1 or scanned_row_count % row_step == 0:
                self.read_row(True)
                collected_row_count += 1
                for k in range(indptrs_view.shape[0]):
                    indptrs_view[k, collected_row_count] = (
                        self.second_collector.key_count if k else self.first_collector.key_count
                    )
            else:
                self.skip_row()
            scanned_row_count += 1
            if scanned_row_count & SIGNAL_CHECK_MASK == 0:
                PyErr_CheckSignals()
        return indptrs[:, :collected_row_count + 1]

    cdef int set_field_ranges(self, list field_slices, Py_ssize_t field_count) except -1:
        cdef Py_ssize_t k
        cdef FieldRange* field_range
        for k in range(min(len(field_slices), 2)):
            field_range = &self.field_ranges[k]
            field_range.start, field_range.stop, field_range.step = field_slices[k].indices(field_count)
        return 0

    cdef int skip_row(self) except -1:
        cdef const char* row_start = self.line_start
        self.consume_line(row_start)
        # A quoted field can span multiple lines, so a row that contains a quote must be tokenized.
        if memchr(row_start, c'"', self.line_start - row_start) != NULL:
            self.line_start = row_start
            self.consumed_line_count -= 1
            self.read_row(False)
        return 0

    cdef Py_ssize_t peek_field_count(self) except -1:
        """Return the field count of the row at line_start without consuming the row."""
        cdef const char* line_start = self.line_start
        cdef Py_ssize_t consumed_line_count = self.consumed_line_count
        cdef Py_ssize_t field_count = self.read_row(False)
        self.line_start, self.consumed_line_count = line_start, consumed_line_count
        return field_count

    cdef Py_ssize_t read_row(self, bint should_collect) except -1:
        """Consume the row at line_start and return its field count. If should_collect, collect its selected fields."""
        cdef const char* cursor = self.line_start
        cdef Py_ssize_t field_count = 0
        cdef bint has_delimiter = self.has_delimiter(), has_excess_field = False, in_first_range, in_second_range
        if self.has_names:
            cursor, field_count = self.read_name_field(cursor, should_collect), 1
        while True:
            in_first_range = should_collect and is_field_in_range(self.field_ranges[0], field_count)
            in_second_range = should_collect and is_field_in_range(self.field_ranges[1], field_count)
            if has_delimiter and not (in_first_range or in_second_range):
                cursor = self.skip_unselected_fields(cursor, &field_count)
            while self.get_byte_class(cursor) == WHITESPACE:
                cursor += 1
            # Without a delimiter, a # that is not the prefix of a token starts a trailing comment.
            if not has_delimiter and (
                self.get_byte_class(cursor) == LINE_END
                or (cursor[0] == c"#" and self.get_byte_class(cursor + 1) != CONTENT)
            ):
                break
            has_excess_field |= field_count >= self.max_field_count and self.get_byte_class(cursor) == CONTENT
            cursor = self.read_field(cursor, in_first_range, in_second_range)
            field_count += 1
            if self.get_byte_class(cursor) == LINE_END:
                break
            cursor += 1
        if has_excess_field:
            raise MalformedRowError(
                self.line_number,
                f"expected at most {self.max_field_count} fields, as in the header; got {field_count} fields",
            )
        if field_count < self.min_field_count:
            raise MalformedRowError(
                self.line_number, f"expected at least {self.min_field_count} fields; got {field_count} fields"
            )
        self.consume_line(cursor)
        return field_count

    cdef inline const char* skip_unselected_fields(self, const char* begin, Py_ssize_t* field_index) noexcept:
        """Skip unquoted fields from begin, one block at a time, and return the start of the last field reached.

        That field is in the same line and is not selected, and field_index[0] is advanced to its index. No field from
        index max_field_count is skipped, because read_row must check that those fields are empty.
        """
        cdef Py_ssize_t k, current_index = field_index[0]
        cdef Py_ssize_t stop_index = min(
            find_next_field_in_range(self.field_ranges[0], current_index),
            find_next_field_in_range(self.field_ranges[1], current_index),
            self.max_field_count,
        )
        cdef const char* cursor = begin
        cdef char delimiter = self.delimiter
        cdef unsigned char delimiter_count, stop_byte_count
        if stop_index <= current_index + 1 or begin[0] == c'"':
            return begin
        while self.text_end - cursor >= SKIP_BLOCK_BYTES:
            delimiter_count = stop_byte_count = 0
            for k in range(SKIP_BLOCK_BYTES):  # The compiler vectorizes this loop, because it has no branch.
                delimiter_count += cursor[k] == delimiter
                stop_byte_count += (cursor[k] == c"\n") | (cursor[k] == c'"')
            if stop_byte_count or current_index + delimiter_count >= stop_index:
                break
            cursor += SKIP_BLOCK_BYTES
            current_index += delimiter_count
        if current_index == field_index[0]:
            return begin
        field_index[0] = current_index
        while (cursor - 1)[0] != delimiter:
            cursor -= 1
        return cursor

    cdef const char* read_name_field(self, const char* cursor, bint should_collect) except NULL:
        """Read field 0, which ends at the first `:` or `>` that ends a token, and return a pointer past it."""
        while self.get_byte_class(cursor) == WHITESPACE or cursor[0] == c'"':
            cursor += 1
        cdef const char* begin = cursor
        while not (cursor[0] in b":>" and (self.get_byte_class(cursor + 1) != CONTENT or cursor[1] == c'"')):
            if self.get_byte_class(cursor) == LINE_END:
                raise MalformedRowError(
                    self.line_number,
                    "expected a name prefix that ends in ':' or '>', as in the first row;"
                    f" got {decode_excerpt(begin, cursor)!r}",
                )
            cursor += 1
        self.collect_field(
            begin,
            cursor,
            False,
            should_collect and is_field_in_range(self.field_ranges[0], 0),
            should_collect and is_field_in_range(self.field_ranges[1], 0),
        )
        cursor += 1 + (cursor[1] == c'"')
        return cursor + (self.get_byte_class(cursor) == DELIMITER)

    cdef inline const char* read_field(self, const char* begin, bint in_first_range, bint in_second_range) except NULL:
        """Pass the field at begin to each collector whose range contains it, and return the end of the field."""
        cdef const char* cursor = begin
        cdef int64_t value = 0
        cdef int max_field_byte_class = self.max_field_byte_class
        if begin[0] == c'"':
            cursor = self.read_quoted_field(begin, in_first_range, in_second_range)
            if cursor != begin:
                return cursor
        elif in_first_range != in_second_range:
            # Fast path: most fields are unsigned integers, which are parsed during the scan.
            while is_digit(cursor[0]) and cursor - begin < MAX_FAST_PATH_DIGITS:
                value = 10 * value + (cursor[0] - c"0")
                cursor += 1
            if (
                cursor > begin
                and self.get_byte_class(cursor) > max_field_byte_class
                and (begin[0] != c"0" or cursor - begin == 1)
            ):
                if in_first_range:
                    self.first_collector.add_key(value)
                else:
                    self.second_collector.add_key(value)
                return cursor
        while self.get_byte_class(cursor) <= max_field_byte_class:
            cursor += 1
        self.collect_field(begin, cursor, False, in_first_range, in_second_range)
        return cursor

    cdef const char* read_quoted_field(self, const char* begin, bint in_first_range, bint in_second_range) except NULL:
        """Collect the quoted field at begin, and return its end.

        If a CONTENT byte follows the closing quote, the quotes are literal: collect nothing, and return begin.
        """
        cdef const char* cursor = begin + 1
        cdef Py_ssize_t newline_count = 0
        cdef char escape_character = 0  # The character that precedes a literal quote; 0 if there is no such quote.
        while True:
            if cursor[0] == c'"':
                if (
                    escape_character != c'"'
                    and (cursor - 1)[0] == c"\\"
                    and (escape_character or self.has_backslash_escapes(cursor))
                ):
                    escape_character = c"\\"
                elif cursor[1] == c'"':
                    escape_character, cursor = c'"', cursor + 1
                else:
                    break
            elif self.get_byte_class(cursor) == LINE_END:
                if cursor == self.text_end or not self.has_delimiter():
                    raise create_unterminated_field_error(self.line_number, begin, cursor)
                newline_count += 1
            cursor += 1
        cdef const char* field_end = self.skip_closing_quote(cursor)
        if self.get_byte_class(field_end) == CONTENT:
            if newline_count:
                raise create_unterminated_field_error(self.line_number, begin, cursor)
            return begin
        self.consumed_line_count += newline_count
        if not escape_character:
            self.collect_field(begin + 1, cursor, True, in_first_range, in_second_range)
        if escape_character and in_first_range:
            self.first_collector.add_escaped_field(begin + 1, cursor, escape_character)
        if escape_character and in_second_range:
            self.second_collector.add_escaped_field(begin + 1, cursor, escape_character)
        return field_end

    cdef inline const char* skip_closing_quote(self, const char* cursor) noexcept:
        """Return a pointer past the quote at cursor and, if a delimiter is set, past the whitespace after it."""
        cursor += 1
        while self.has_delimiter() and self.get_byte_class(cursor) == WHITESPACE:
            cursor += 1
        return cursor

    cdef bint has_backslash_escapes(self, const char* cursor) noexcept:
        """Return whether the backslash before the quote at cursor is an escape character, as in files written by R.

        It is one if a later unescaped quote on the line terminates the field. This is false for the path "C:\\".
        """
        while self.get_byte_class(cursor) != LINE_END and (cursor[0] != c'"' or (cursor - 1)[0] == c"\\"):
            cursor += 1
        return cursor[0] == c'"' and self.get_byte_class(self.skip_closing_quote(cursor)) != CONTENT

    cdef inline int collect_field(
        self, const char* begin, const char* end, bint is_quoted, bint in_first_range, bint in_second_range
    ) except -1:
        if in_first_range:
            self.first_collector.add_field(begin, end, is_quoted)
        if in_second_range:
            self.second_collector.add_field(begin, end, is_quoted)
        return 0
