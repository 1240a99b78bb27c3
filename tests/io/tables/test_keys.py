import pytest

import doae
from doae import DoaeError


def test_a_long_table_splits_by_subject_and_by_a_column(tmp_path):
    rows = "time,x,subject,trial\n0,1.5,Ann,a\n1,2,ann,a\n0,3,ann,b\n1,4,,b\n0,5,bob,a\n1,6,bob,a\n"
    (tmp_path / "all.csv").write_text(rows)
    with pytest.raises(DoaeError, match=r"line 4: time goes back .* --split-column"):
        doae.read(tmp_path)
    found = doae.read(tmp_path, split_column="Trial")
    assert [r.name for r in found] == ["all.csv#Ann#a", "all.csv#Ann#b", "all.csv#bob#a"]
    assert [(r.subject, r.values[1, 0]) for r in found] == [("ann", 2), ("ann", 4), ("bob", 6)]


def test_a_user_id_is_a_subject_however_it_is_padded(tmp_path):
    (tmp_path / "all.csv").write_text("user_id,x\n01,1.5\n1,2\n2,3\n2,4\n")
    found = [(r.subject, r.channels, len(r)) for r in doae.read(tmp_path)]
    assert found == [("01", ("x",), 2), ("2", ("x",), 2)]
