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
