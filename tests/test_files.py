import sys

import pytest

from doae import DoaeError
from doae.files import check_output, replacing


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes.")
def test_a_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o400)
    with pytest.raises(DoaeError, match="is read-only"):
        check_output(path)
