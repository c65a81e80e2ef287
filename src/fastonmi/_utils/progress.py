"""Progress bars, which are shown only if stderr is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .._kernels.core.parallel import set_progress_callback

# A progress bar appears only after its delay, so a short computation produces no output.
DELAY_SECONDS = 0.5
KERNEL_DELAY_SECONDS = 2
KERNEL_STEP_COUNT = 1000  # The resolution of a kernel's progress bar.


@contextmanager
def show_progress_bar(
    total: int, unit: str, *, enabled: bool = True, **tqdm_options: Any
) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a progress bar of `total` steps by a number of steps.

    The function is a no-op unless `enabled` is true, `total` exceeds 1 and stderr is a terminal.
    """
    if not (enabled and total > 1 and _is_stderr_terminal()):
        yield lambda step_count: None
        return
    from tqdm import tqdm

    class ProgressBar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # This disables tqdm's monitor thread, which would outlive the progress bar.

    tqdm_options.setdefault("delay", DELAY_SECONDS)
    with ProgressBar(total=total, unit=unit, leave=False, miniters=0, **tqdm_options) as progress_bar:
        yield progress_bar.update


@contextmanager
def show_kernel_progress(description: str) -> Iterator[None]:
    """Show a progress bar, labeled with `description`, for the kernel jobs that the current thread runs."""
    with show_progress_bar(
        KERNEL_STEP_COUNT, "", desc=description, delay=KERNEL_DELAY_SECONDS, bar_format="{l_bar}{bar}| {elapsed}"
    ) as advance_progress:
        reported_step_count = 0

        def report_progress(completed_fraction: float) -> None:
            nonlocal reported_step_count
            completed_step_count = round(completed_fraction * KERNEL_STEP_COUNT)
            advance_progress(completed_step_count - reported_step_count)
            reported_step_count = completed_step_count

        set_progress_callback(report_progress if _is_stderr_terminal() else None)
        try:
            yield
        finally:
            set_progress_callback(None)


def _is_stderr_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()
