import pytest
from small_files import TABLE

import doae
from doae import DoaeError


def test_a_stray_word_in_a_spreadsheet_has_its_row(tmp_path):
    TABLE.assign(x=[1.5, 2, "oops", 4]).to_excel(tmp_path / "a.xlsx", index=False, startrow=1)
    with pytest.raises(DoaeError, match=r'a.xlsx, line 5: "oops" in the column "x"'):
        doae.read(tmp_path)
