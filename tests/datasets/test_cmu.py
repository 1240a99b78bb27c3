import pytest

from doae import DoaeError
from doae.datasets.cmu import unpack_trials


def test_unpacking_replaces_no_file_of_the_user(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(DoaeError, match=r"labels.csv is not the demo's own"):
        unpack_trials(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
