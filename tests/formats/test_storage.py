"""Files on the disk, and the binary formats."""

import errno
import os

import numpy as np
import openpyxl

from tests.language import Run


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "kept.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    run = Run("Export[file, {1, 2}]", file=str(path))
    assert run.text == "$Failed"
    assert "No space left" in str(run.messages[0])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_an_array_of_objects_is_refused(tmp_path):
    np.save(path := tmp_path / "objects.npy", np.array([{}], dtype=object))
    assert Run("Import[file]", file=str(path)).text == "$Failed"


def test_a_workbook_gives_the_table_of_each_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Survey"], [], ["site", "depth"], ["a", 2], ["b", "3.5"]):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "survey.xlsx")
    run = Run('{Import[file], Import[file, {"Data", 1}][[2]], Import[file, "Sheets"]}', file=str(path))
    assert run.text == '{{{{"site", "depth"}, {"a", 2.}, {"b", 3.5}}}, {"a", 2.}, {"Sheet"}}'
