"""What long benchmarks share: adding up steps, and keeping results to resume from."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Usage
from iwsltmt.formats.text import write_lines


def kept(path: Path, compute: Callable[[], Any]) -> Any:
    """Return a result as JSON holds it. It is computed only if `path` does not have it yet."""
    if not path.exists():
        write_lines(path, [json.dumps(compute())])
    return json.loads(path.read_text())


def in_turn(*steps: Usage) -> Usage:
    """Return the usage of commands that ran one after another."""
    cpu, wall, peaks, *_ = zip(*steps, strict=True)
    return Usage(sum(cpu), sum(wall), max(peaks), "", "")
