def test_the_page_has_its_pictures(run, tmp_path):
    run("reproduce slides")
    assert (tmp_path / "slides.html").read_text("utf-8").count("<img") == 5
