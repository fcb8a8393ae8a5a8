"""The time and resident memory of a peer's work, as resident.mjs measures ours."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def resident(field: str) -> int:
    """The bytes in a field of this process's status, such as VmRSS or its peak, VmHWM."""
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


@contextmanager
def printing_usage() -> Iterator[None]:
    """Prints what the work inside it has taken, as JSON."""
    before = resident("VmRSS")
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    peak = resident("VmHWM")
    print(json.dumps({"seconds": seconds, "peak": peak, "growth": peak - before}))
