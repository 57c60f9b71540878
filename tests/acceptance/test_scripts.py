"""Whole jobs: those in scripts/ print one `ok` line for each of their own checks, and the examples give no message."""

import shutil
from pathlib import Path

import pytest

from tests.language import Run

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


@pytest.mark.parametrize("script", sorted(HERE.glob("scripts/*.m")), ids=lambda path: path.stem)
def test_script(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = Run(script.read_text(encoding="utf-8"))
    assert run.output
    assert [line for line in run.output if not line.startswith("ok ")] + run.messages == []


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.m")), ids=lambda path: path.stem)
def test_example_prints_what_is_recorded_beside_it(script, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run = Run(f'Get["examples/{script.name}"]')
    assert ("".join(run.output), run.messages) == (script.with_suffix(".txt").read_text(encoding="utf-8"), [])
