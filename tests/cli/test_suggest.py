import json

import pytest
from synthetic import write_folder


@pytest.mark.parametrize("rows", [[], ["{0},0,24,(skip)", "{1},,,(none)"]])
def test_commands_read_a_labels_csv_with_no_class(run, tmp_path, train, rows):
    write_folder(tmp_path / "data", train, labelled=False)
    names = [recording.name for recording in train]
    rows = [row.format(*names) for row in rows]
    (tmp_path / "data/labels.csv").write_text("\n".join(["file,start,end,label", *rows]))
    assert json.loads(run("inspect data --json").out)["labels"] == {}
    assert "an encoder" in run("fit data -o m.doae --set quick=true --no-report").out
    assert "no frame has a label" in run("evaluate data --set quick=true", status=2).err
    for option, origin in {"": "suggested", "--random": "random"}.items():
        stretches = json.loads(run(f"suggest m.doae data --json {option}").out)["stretches"]
        assert {row["origin"] for row in stretches} == {origin}
        assert {row["file"] for row in stretches} == set(names[len(rows) :])
