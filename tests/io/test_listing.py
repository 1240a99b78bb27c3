import gzip
import os

import pytest
from small_files import CLEAN, written

import doae
from doae import DoaeError


def test_every_file_is_read_or_named(tmp_path, caplog):
    data, elsewhere = tmp_path / "data", tmp_path / "elsewhere"
    for folder in (data, elsewhere):
        folder.mkdir()
        (folder / "a.csv").write_text(CLEAN, "utf-8")
    (data / "b.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    (data / "linked").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(data)
    (data / "broken.csv").symlink_to("unmounted.csv")
    (data / "film.mp4").touch()
    (data / "cache.dat").write_bytes(bytes(range(256)))
    assert [r.name for r in doae.read(data)] == ["a.csv", "b.csv.gz", "linked/a.csv"]
    assert all(name in caplog.text for name in ("loop", "broken.csv", "film.mp4", "cache.dat"))


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_a_licence_with_numbers_is_skipped(suffix, tmp_path, caplog):
    (tmp_path / f"a{suffix}").write_text(CLEAN, "utf-8")
    terms = "".join(f"{n}. You may copy it{', and keep it' * n} for {n} years\n" for n in range(9))
    written(tmp_path / "LICENSE.txt", "Version 2.0, May 2004\n" + terms)
    assert len(doae.read(tmp_path)) == 1
    assert "LICENSE.txt" in caplog.text


def test_a_fault_in_one_recording_among_its_like_is_an_error(tmp_path):
    written(tmp_path / "a.txt", "x,y\n1.5,2\n2.5,3\n3.5,4\n4.5,1\n")
    written(tmp_path / "b.txt", "x,y\n1.5,2\n2.5,3\n3.5,oops\n4.5,1\n")
    with pytest.raises(DoaeError, match=r"b\.txt, line 4"):
        doae.read(tmp_path)


def test_a_name_that_is_not_utf8_can_be_printed(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text(CLEAN, "utf-8")
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    assert doae.read(tmp_path)[0].name == r"caf\xe9.csv"
