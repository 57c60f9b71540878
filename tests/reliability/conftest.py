import os
import subprocess
import sys
from pathlib import Path

import pytest

import mathilda

PRELUDE = """
import numpy as np
import mathilda

def clouds(size):
    return np.random.default_rng(0).random((size, 2)) + 9 * (np.arange(size) % 2)[:, None]
"""


@pytest.fixture
def start(tmp_path):
    """Start Python source in a process of its own, and give a function that waits for the lines that it prints."""
    processes = []

    def begin(source, **environment):
        settings = {"PYTHONPATH": str(Path(mathilda.__file__).parents[1]), "MATHILDA_THREADS": "2"} | environment
        process = subprocess.Popen(
            [sys.executable, "-c", PRELUDE + source],
            env=os.environ | settings,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        processes.append(process)

        def lines():
            output, errors = process.communicate(timeout=120)
            assert process.returncode == 0, errors
            return output.splitlines()

        return lines

    yield begin
    for process in processes:
        process.kill()
        process.wait()
