import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from doae import DoaeError
from doae.io.output import write_tables

TABLE = pd.DataFrame({"label": ["01", "=a,\nb", "NA"], "time": [0.0, 1.0, np.nan], "n": [1, 2, 3]})


def test_parquet_keeps_types_and_text(tmp_path):
    write_tables([TABLE[:1], TABLE[1:]], tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), TABLE)


def test_gzip(tmp_path):
    write_tables([TABLE], tmp_path / "a.csv.gz")
    assert pd.read_csv(tmp_path / "a.csv.gz")["n"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["a.xlsx", "a.JSON", "a.tsv.gz", "a.parquet.gz"])
def test_other_formats_are_refused(name, tmp_path):
    with pytest.raises(DoaeError, match="does not write tables in this format"):
        write_tables([TABLE], tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/fd.")
def test_a_redirected_descriptor_is_appended_to(tmp_path):
    (tmp_path / "log").write_text("keep\n")
    with (tmp_path / "log").open("a") as log:
        write_tables([TABLE], Path(f"/dev/fd/{log.fileno()}"))
    assert (tmp_path / "log").read_text().startswith("keep\nlabel,")


def test_a_label_cannot_steer_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_tables([{"label": np.array(["\x1b[2Jsit"])}], None)
    assert capsys.readouterr().out == "label\n\ufffd[2Jsit\n"
