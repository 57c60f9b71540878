"""Registering the Jupyter kernel."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mathilda.evaluator import Decline

_SPECIFICATION = {
    "argv": [sys.executable, "-m", "mathilda.frontends.kernel", "-f", "{connection_file}"],
    "display_name": "Mathilda",
    "language": "Wolfram Language",
}


def install_kernel() -> str:
    """Register the kernel for this user, and say where."""
    try:
        from jupyter_client.kernelspec import KernelSpecManager
    except ImportError:
        raise Decline("extra", 'The kernel needs the jupyter extra: pip install ".[jupyter]" in a checkout.') from None
    with TemporaryDirectory() as folder:
        Path(folder, "kernel.json").write_text(json.dumps(_SPECIFICATION), encoding="utf-8")
        return f"Installed the kernel in {KernelSpecManager().install_kernel_spec(folder, 'mathilda', user=True)}"
