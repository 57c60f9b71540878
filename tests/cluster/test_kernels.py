"""The kernel shim and the thread pool."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import mathilda
from mathilda.cluster.threads import in_parallel


def python(source, folder):
    paths = os.pathsep.join([str(folder), str(Path(mathilda.__file__).parents[1])])
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1", "MATHILDA_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", source], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_small_input_imports_nothing_heavy(tmp_path):
    source = """
import sys
from mathilda.cluster import *
all_methods()
find_clusters(vector_space([1, 2, 10, 12, 3, 1, 13, 25]))
find_clusters(vector_space([[1.0, 2.0], [3.0, 4.0], [9.0, 9.0]]))
print([name for name in ("numba", "scipy", "rapidfuzz") if name in sys.modules])
"""
    assert python(source, tmp_path) == "[]"


def test_the_cache_is_reused_until_a_callee_changes(tmp_path):
    header = "from mathilda.cluster.kernels import *\n"
    (tmp_path / "outer.py").write_text(header + "from inner import step\n@kernel\ndef total(x):\n    return step(x)\n")
    source = """
import outer
from mathilda.cluster import kernels
value = kernels.run(outer.total, 1e9, 1)
print(value, sum(len(kernels._dispatcher(code, repr(kinds)).stats.cache_hits) for code, kinds in kernels._compiled))
"""
    for increment, expected in ((1, "2 0"), (1, "2 1"), (2, "3 0")):
        (tmp_path / "inner.py").write_text(header + f"@inline\ndef step(x):\n    return x + {increment}\n")
        assert python(source, tmp_path) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_work_after_a_fork(tmp_path):
    source = """
import os, threading
from mathilda.cluster.threads import in_parallel
def meet():
    barrier = threading.Barrier(2)
    return sorted(in_parallel(lambda _: barrier.wait(30), range(2)))
meet()
if os.fork():
    os.wait()
else:
    print(meet())
"""
    assert python(source, tmp_path) == "[0, 1]"


def test_tasks_nest_keep_their_order_and_raise(monkeypatch):
    monkeypatch.setenv("MATHILDA_THREADS", "3")
    assert in_parallel(lambda n: sum(in_parallel(abs, range(n))), range(6)) == [0, 0, 1, 3, 6, 10]
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda n: 1 / n, range(-20, 20))
