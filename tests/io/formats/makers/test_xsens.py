import numpy as np
from small_files import written

import doae


def rows(first_tick, step, delimiter=","):
    ticks = (first_tick + step * np.arange(10)) % 2**32
    lines = [f"{n},{tick},{n}.5\n" for n, tick in enumerate(ticks)]
    return "".join(["PacketCounter,SampleTimeFine,Acc_X\n", *lines]).replace(",", delimiter)


def test_ticks_wrap_and_differ_between_devices(tmp_path):
    written(tmp_path / "dot.csv", "sep=,\n" + rows(2**32 - 120_000, 50_000))
    written(tmp_path / "mti.txt", "// Start Time: Unknown\n" + rows(2**32 - 1200, 500, "\t"))
    for recording in doae.read(tmp_path):
        assert recording.channels == ("Acc_X",)
        np.testing.assert_allclose(recording.times, np.arange(10) / 20)


def test_synchronised_sensors_join_on_their_ticks(tmp_path):
    preamble = "SyncStatus:,Synced\nOutputRate:,20Hz\nStartTime: ,2024-03-04_10:00:00_500 GMT+8\n"
    written(tmp_path / "arm.csv", preamble + rows(1_000_000, 50_000))
    written(tmp_path / "leg.csv", preamble + rows(1_100_000, 50_000))
    [both] = doae.read(tmp_path, join=True)
    np.testing.assert_allclose(both.values[2], [2.5, 0.5])
    assert both.stamps(both.times[:1])[0] == "2024-03-04T10:00:00.500+08:00"
