"""Where compiled kernels are kept."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from iwsltmt import __version__


def cache_folder() -> Path:
    """Return this version's folder in the user's cache."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("IWSLTMT_CACHE") or Path(user_cache, "iwsltmt"), __version__)


def cache_folders(create: bool = False) -> Iterator[Path]:
    """Yield the user's cache, then a temporary one for when that is read-only.

    Kernels are code, so the second is used only if nobody else can have written to it.
    """
    yield cache_folder()
    with contextlib.suppress(OSError):
        spare = Path(tempfile.gettempdir(), f"iwsltmt-{os.getuid()}")
        if create:
            spare.mkdir(mode=0o700, exist_ok=True)
        status = spare.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid():  # noqa: SIM102
            if not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
                yield spare / __version__
