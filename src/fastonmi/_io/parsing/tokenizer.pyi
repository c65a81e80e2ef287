from typing import final

from ..._kernels.core.id_types import Array
from .id_parser import IdCollector
from .layout import Dialect

class MalformedRowError(Exception): ...

@final
class Tokenizer:
    line_number: int
    def __init__(self, text: bytes, dialect: Dialect) -> None: ...
    def read_next_line(self) -> tuple[int, int] | None: ...
    def scan_rows(self, selections: list[tuple[slice, IdCollector]], max_row_count: int, row_step: int) -> Array: ...
