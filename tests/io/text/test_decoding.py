import pytest
from small_files import read_text

from doae import DoaeError
from doae.io.text.decoding import as_text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
def test_a_long_file_is_judged_by_its_head_and_read_to_its_end(encoding, tmp_path):
    text = (
        "\ufeff" * (encoding == "utf-16-be") + "x,y,label\n" + "1.5,2.5,\n" * 40_000 + "7,8,café\n"
    )
    recording = read_text(tmp_path, text, encoding)
    assert (len(recording), recording.labels[-1]) == (40_001, "café")
    with pytest.raises(DoaeError, match='line 40002: "seven" in the column "x"'):
        read_text(tmp_path, text.replace("7", "seven"), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T (°C)", "µV", "Höhe", "°", "m/s²", "€", "Å"])
@pytest.mark.parametrize("n_rows", [3, 2000])
def test_a_lone_sign_among_numbers_survives(encoding, name, n_rows, tmp_path):
    recording = read_text(tmp_path, f"x,{name}\n" + "1.5,2.5\n" * n_rows, encoding)
    assert recording.channels == ("x", name)


@pytest.mark.parametrize("data", [b"\0\1\2" * 9, b"x,y\n1,\x81\n", b"1,2\n" * 999 + b"\0"])
def test_other_bytes_are_refused(data):
    with pytest.raises(DoaeError, match=r"a.csv is not text. Save it as CSV in UTF-8"):
        as_text("a.csv", data)


def test_control_characters_in_labels_do_not_make_a_file_binary():
    text = "x,label\n" + "1.5,\x1b[2Jsit\n" * 50
    assert as_text("a.csv", text.encode()) == text
