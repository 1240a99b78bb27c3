import sys

import numpy as np
import pandas as pd
import pytest
from small_files import TABLE, written

import doae
from doae import DoaeError
from doae.io.folder import READERS


def spreadsheet(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame([["About this study"]]).to_excel(writer, sheet_name="about", index=False)
        TABLE.to_excel(writer, sheet_name="walk", index=False, startrow=2, startcol=1)
        writer.sheets["walk"]["A1"] = "Left wrist"


WRITERS = {
    "xlsx": spreadsheet,
    "parquet": lambda path: TABLE.set_index("time").to_parquet(path),
    "tsv": lambda path: TABLE.to_csv(path, sep="\t", index=False),
    "npy": lambda path: np.save(path, TABLE.to_records(index=False)),
    "npz": lambda path: np.savez(path, x=TABLE.x, y=TABLE.label, time=TABLE.time, channels=["x"]),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_table_reads_the_same_from_any_file(suffix, tmp_path):
    WRITERS[suffix](tmp_path / f"a.{suffix}")
    [recording] = doae.read(tmp_path)
    assert (recording.channels, recording.rate) == (("x",), 2)
    np.testing.assert_array_equal(recording.values[:, 0], TABLE.x)
    assert recording.labels.tolist() == ["1", "1", "2", "2"]
    assert recording.stamps(recording.times)[1] == "2024-05-01T08:00:00.500"


@pytest.mark.parametrize("suffix", READERS)
def test_a_damaged_file_gets_a_message(suffix, tmp_path):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(np.random.default_rng(0).bytes(2000))
    with pytest.raises(DoaeError, match=f"a{suffix}"):
        doae.read(path)


def test_a_missing_library_is_named_with_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "edfio", None)
    with pytest.raises(DoaeError, match=r"needs the library edfio. .* '.\[edf\]'"):
        doae.read(written(tmp_path / "a.edf", ""))
