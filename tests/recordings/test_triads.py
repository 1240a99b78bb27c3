import pytest

from doae.recordings.triads import named_triads, possible_triads


def spelled(*patterns):
    """Channels from patterns in which # is the axis, and % is the axis as a capital."""
    return [x.replace("#", axis).replace("%", axis.upper()) for x in patterns for axis in "xyz"]


@pytest.mark.parametrize(
    "patterns",
    [
        ("acc_#", "gyro_#", "mag_#"),
        ("acc%", "gyro%", "magn%"),
        ("ACC%", "GYR%", "MAG%"),
        ("IMU2_A%", "IMU2_G%", "IMU2_M%"),
        ("a#", "g#", "m#"),
        ("#acc", "#gyro", "#mag"),
        ("#-axis (g)", "#-axis (deg/s)", "#-axis (T)"),
        ("gF#", "w#", "B#"),
        ("Acc%(g)", "As%(°/s)", "H%(uT)"),
        ("acc_#_mg", "gyro_#_dps", "mag_#_uT"),
        ("hand_acc_16g_#", "hand_gyro_#", "hand_mag_#"),
        ("b_a#", "b_g#", "b_m#"),
        ("Shimmer_0000_Accel_LN_%_CAL", "Shimmer_0000_Gyro_%_CAL", "Shimmer_0000_Mag_%_CAL"),
        ("imu.linear_acceleration.#", "imu.angular_velocity.#", "imu.magnetic_field.#"),
        ("userAcceleration.#", "rotationRate.#", "magneticField.#"),
        ("Accelerometer % (m/s^2)", "Gyroscope % (rad/s)", "Magnetometer % (µT)"),
        ("accelerometerAcceleration%(G)", "gyroRotation%(rad/s)", "magnetometer%(µT)"),
    ],
)
def test_a_device_is_found_however_it_is_spelled(patterns):
    triads = possible_triads(["heart rate", *spelled(*patterns)])
    assert [triad.columns for triad in triads] == [(1, 2, 3), (4, 5, 6), (7, 8, 9)]
    assert [triad.kind for triad in triads] == ["accelerometer", "gyroscope", "magnetometer"]
    assert len({triad.device for triad in triads}) == 1
    assert triads[0].is_sure


@pytest.mark.parametrize(
    "patterns",
    [
        ("left_acc_#", "left_gyro_#", "right_acc_#", "right_gyro_#"),
        ("IMU1_A%", "IMU1_G%", "IMU2_A%", "IMU2_G%"),
        ("acc1#", "gyr1#", "acc2#", "gyr2#"),
        ("a#_1", "g#_1", "a#_2", "g#_2"),
        ("acc # (wrist)", "gyro # (wrist)", "acc # (hip)", "gyro # (hip)"),
    ],
)
def test_devices_are_told_apart(patterns):
    first, second, third, fourth = (x.device for x in possible_triads(spelled(*patterns)))
    assert first == second != third == fourth


@pytest.mark.parametrize(
    ("channels", "columns"),
    [
        (["AccV", "AccML", "AccAP"], (2, 1, 0)),
        (["ankle_forward", "ankle_vertical", "ankle_lateral"], (0, 2, 1)),
        (["surge", "sway", "heave"], (0, 1, 2)),
        (["gyro_yaw", "gyro_pitch", "gyro_roll"], (2, 1, 0)),
        (["Accel Channel 0", "Accel Channel 1", "Accel Channel 2"], (0, 1, 2)),
    ],
)
def test_axes_need_not_be_called_x_y_and_z(channels, columns):
    assert [triad.columns for triad in possible_triads(channels)] == [columns]


@pytest.mark.parametrize(
    "channels",
    [
        ["Quat_W", "Quat_X", "Quat_Y", "Quat_Z"],
        ["qw", "qx", "qy", "qz"],
        ["roll", "pitch", "yaw"],
        ["acc_x", "acc_y"],
        ["acc1", "acc2", "acc3", "acc4"],
        ["Axis1", "Axis2", "Axis3"],
        ["a1", "a2", "a3"],
        spelled("# (mm)"),
        spelled("acc_std_#"),
        spelled("Euler_%"),
    ],
)
def test_other_threes_are_no_triads(channels):
    assert possible_triads(channels) == []


def test_names_alone_do_not_prove_points_or_moments_inertial():
    assert named_triads(spelled("#", "head_#", "F#", "M#", "accuracy_#", "image_#")) == []
