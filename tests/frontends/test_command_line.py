import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mathilda import __version__

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
COMMAND = [sys.executable, "-m", "mathilda"]


@pytest.fixture
def mathilda(tmp_path):
    def run(*arguments, script=None, stdin=""):
        if script is not None:
            (tmp_path / "job.m").write_bytes(script.encode() if isinstance(script, str) else script)
        done = subprocess.run(
            [*COMMAND, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=ENVIRONMENT,
            timeout=100,
        )
        return done.returncode, done.stdout, done.stderr

    return run


def test_an_expression_prints_its_value(mathilda):
    assert mathilda("-e", '{1/2, "a", 1.*^-7}') == (0, '{1/2, "a", 1.*^-7}\n', "")
    assert mathilda("-e", "-1 + 3") == (0, "2\n", "")
    assert mathilda("--version") == (0, f"Mathilda {__version__}\n", "")


@pytest.mark.parametrize("flag", [[], ["-file"]])
def test_a_script_shows_only_what_it_prints(mathilda, flag):
    script = "#!/usr/bin/env mathilda\r\n1 + 1\r\nPrint[$ScriptCommandLine]\r\n".encode("utf-8-sig")
    assert mathilda(*flag, "job.m", "a", "-e", script=script) == (0, "{job.m, a, -e}\n", "")


def test_a_message_carries_file_and_line_and_stops_a_strict_script(mathilda):
    status, output, errors = mathilda("job.m", script='Print["a"]\n\n{1}[[2]]\nPrint["b"]')
    assert (status, output) == (0, "a\nb\n")
    assert errors.startswith("job.m:3: Part::partw: ")
    assert mathilda("--strict", "job.m") == (1, "a\n", errors)


def test_nothing_runs_of_a_file_with_a_syntax_error(mathilda):
    status, output, errors = mathilda("job.m", script='Print["a"]\nf[1, 2}\n')
    assert (status, output) == (1, "")
    assert errors.startswith("job.m:2:7: ")


def test_failures_give_a_status_and_no_traceback(mathilda):
    assert mathilda("absent.m") == (1, "", "mathilda: Cannot open absent.m: No such file or directory.\n")
    assert mathilda("job.m", script='Abort[]; Print["b"]') == (1, "", "$Aborted\n")
    assert mathilda("-e", "Exit[3]") == (3, "", "")


def test_piped_input_is_evaluated_without_prompts(mathilda):
    assert mathilda(stdin="x = 1 +\n 2\ny = 5;\n% + %1\n") == (0, "3\n8\n", "")


def test_a_closed_pipe_ends_the_program_quietly():
    command = [*COMMAND, "-e", "Do[Print[i], {i, 10^7}]"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize(
    ("source", "allowed"),
    [("1 + 1", set()), ("Mean[{1, Sqrt[8.]}]", set()), ("FindClusters[{1, 2, 10, 12, 3, 1, 13, 25}]", {"numpy"})],
)
def test_small_work_loads_no_large_library(source, allowed):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "-e", source]
    report = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert loaded & {"numpy", "scipy", "sympy", "mpmath", "numba", "matplotlib", "prompt_toolkit"} == allowed
