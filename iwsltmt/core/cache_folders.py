"""Where compiled kernels are kept."""

import contextlib
import functools
import logging
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from iwsltmt import __version__

_log = logging.getLogger(__name__)


@functools.cache
def cache_folder() -> Path:
    """Return this version's folder in the user's cache."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = os.environ.get("IWSLTMT_CACHE") or Path(user_cache, "iwsltmt")
    return Path(folder, __version__).absolute()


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
        is_ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
        if is_ours and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            yield spare / __version__


@functools.cache
def writable_folder() -> Path | None:
    """Return where new kernels go. Whoever makes that folder tells the user, so it is said once."""
    for folder in cache_folders(create=True):
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True)
            _log.info(
                "compiling for this machine, so each command is slow the first time; the code is"
                " kept in %s, and `iwsltmt warm-up` compiles it all ahead",
                folder,
            )
        if folder.is_dir() and os.access(folder, os.W_OK):
            return folder
    _log.warning("compiling, as in every run until IWSLTMT_CACHE names a folder to keep code in")
    return None
