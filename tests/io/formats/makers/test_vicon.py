import numpy as np
from small_files import written

import doae


def test_sections_at_their_own_rates_make_one_recording(tmp_path):
    events = "Events\n10\nSubject,Context,Name,Time (s)\nAnn,Left,Foot Strike,0.25\n\n"
    devices = "Devices\n20\n,,Plate 1,Plate 2\nFrame,Sub Frame,Fz,Fz\n,,N,N\n"
    devices += "".join(f"{n // 2 + 3},{n % 2},{n}.5,7\n" for n in range(8))
    markers = "\nTrajectories\n10\n,,Ann:TOE,,Bo:TOE\nFrame,Sub Frame,X,Y,X\n,,mm,mm,mm\n"
    markers += "3,0,1,2,3\n4,0,,,3\n5,0,1,2,3\n6,0,1,2,3\n"
    path = written(tmp_path / "a.csv", events + devices + markers)
    [trial] = doae.read(path)
    assert trial.channels == ("Plate 1 Fz", "Plate 2 Fz", "Ann:TOE X", "Ann:TOE Y", "Bo:TOE X")
    assert (trial.rate, trial.times[0], trial.units["Bo:TOE X"]) == (20, 0.2, "mm")
    np.testing.assert_array_equal(trial.values[:, 0], np.arange(8) + 0.5)
    assert np.isnan(trial.values[2, 2])
    assert any('"Events"' in note for note in trial.notes)
