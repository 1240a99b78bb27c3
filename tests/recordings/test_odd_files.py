import numpy as np

from doae import Recording
from doae.recordings.channels import select_channels
from doae.recordings.odd_files import find_odd_files

CHANNELS = ["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"]


def wrist(seed, acc=1.0, vigour=1.0, **changes):
    """An accelerometer under gravity, turned any way, and a gyroscope."""
    rng = np.random.default_rng(seed)
    down = rng.normal(size=3)
    values = vigour * rng.normal(size=(200, 6))
    values[:, :3] = acc * (values[:, :3] + 9.8 * down / np.linalg.norm(down))
    return Recording(values, CHANNELS, rate=50, name=f"{seed}.csv").replace(**changes)


def test_all_files_in_another_unit_are_named():
    files = [wrist(seed, acc=7 if seed < 17 else 1) for seed in range(39)]
    [oddity] = find_odd_files(files)
    assert oddity.numbers == list(range(17))
    assert '16.csv: the size of "acc_x", "acc_y", "acc_z" is 7' in oddity.remark(files)


def test_rest_and_effort_are_no_change_of_unit():
    files = [wrist(seed, vigour=0.05, labels="sit") for seed in range(3)]
    files += [wrist(seed, vigour=3, labels="run") for seed in range(3, 7)]
    assert find_odd_files(files) == []


def test_another_rate_and_an_empty_channel():
    files = [wrist(0), wrist(1), wrist(2, rate=5), wrist(3)]
    files[3].values[:, 4] = np.nan
    assert [oddity.remark(files) for oddity in find_odd_files(files)] == [
        "2.csv: the rate is 5 Hz, where the usual one is 50 Hz.",
        '3.csv: there is no value of "gyro_y".',
    ]


def test_an_absent_channel_is_not_called_empty():
    files = [wrist(0), wrist(1), select_channels(wrist(2), CHANNELS[:5])]
    [oddity] = find_odd_files(files)
    assert oddity.remark(files).startswith('2.csv: there is no column "gyro_z". If the files are')


def test_files_of_different_sensors_get_one_remark():
    files = [select_channels(wrist(seed, acc), CHANNELS[:3]) for seed, acc in enumerate([1, 0.1])]
    files.append(select_channels(wrist(2), CHANNELS[3:]))
    [oddity] = find_odd_files(files)
    assert oddity.remark(files).startswith("2.csv: no channel is shared with 0.csv.")
    assert "--join" in oddity.problem
