import pytest

from doae import DoaeError
from doae.extras import require


def test_a_missing_library_names_its_purpose_and_its_extra():
    with pytest.raises(DoaeError, match=r"Reading it needs the library absent_.*'\.\[edf\]'"):
        require("absent_", "edf", "Reading it")
