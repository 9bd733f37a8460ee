import subprocess
import sys
from pathlib import Path

PROGRAM = """
import importlib, pkgutil, numba, iwsltmt
from iwsltmt.cli.main import invoke
from iwsltmt.core.fingerprint import reached_from
invoke("iwsltmt", ["warm-up"])
kernels = {
    value
    for module in pkgutil.walk_packages(iwsltmt.__path__, "iwsltmt.")
    if module.name != "iwsltmt.__main__"
    for value in vars(importlib.import_module(module.name)).values()
    if numba.extending.is_jitted(value) and value.targetoptions["_nrt"]
}
reached = {one for kernel in kernels if kernel.overloads for one in reached_from(kernel.py_func)}
print(*sorted(f"{k.__module__}.{k.__name__}" for k in kernels if k.py_func not in reached))
"""


def test_warm_up_reaches_every_kernel():
    """If a kernel is named here, add a command that uses it to iwsltmt/cli/tour.py."""
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == []
    assert len(done.stderr.splitlines()) == 1
