from pathlib import Path


def test_inspect_prints_a_unix_start_in_full(run):
    Path("t.csv").write_text("time,x\n1547220000.5,1.5\n1547220001,0.5\n1547220001.5,4\n")
    printed = run("inspect t.csv").out
    assert " 1547220000.5 " in printed
    assert "--rate" not in printed


def test_inspect_counts_no_seconds_without_a_rate(run):
    Path("t.csv").write_text("x,y\n1.5,2\n0.5,7\n4,3\n")
    printed = run("inspect t.csv").out
    assert "frames 3, gaps 0" in printed
    assert "seconds are not known; --rate gives them" in printed
