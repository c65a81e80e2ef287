from typing import Any, final

from ..._kernels.core.id_types import Array
from ..._kernels.ingest.string_table import StringArray

def parse_id(token: str) -> int | str: ...
def parse_ids(tokens: StringArray) -> tuple[Array, StringArray | list[Any] | None]: ...

@final
class IdCollector:
    has_r_numeric_vector: bool
    def __init__(
        self,
        estimated_id_count: int,
        byte_count: int,
        item_delimiters: bytes,
        missing_tokens: tuple[bytes, ...],
        keep_empty: bool,
    ) -> None: ...
    def finalize_ids(self) -> tuple[Array, StringArray | list[Any] | None]: ...
