def test_the_page_has_its_pictures(run, tmp_path, monkeypatch):
    # What each model learns in full is for test_recipes.py.
    monkeypatch.setattr("doae.methods.dense.descent.MOST_EPOCHS", 2)
    run("reproduce slides")
    assert (tmp_path / "slides.html").read_text("utf-8").count("<img") == 5
