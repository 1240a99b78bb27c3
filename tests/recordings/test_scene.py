import numpy as np
import pytest
from animals import SHAPE, animal, group, reordered
from synthetic import with_channels

from doae import DoaeError, Recording
from doae.recordings.body_options import BodyOptions
from doae.recordings.details import Motion
from doae.recordings.points import named_points
from doae.recordings.scene import find_scene


def names(points):
    return [point.name for point in points]


def unrelated(values, n_axes=2):
    channels = [f"p{at // n_axes}_{'xyz'[at % n_axes]}" for at in range(values.shape[1])]
    return Recording(values, channels)


def with_corner(recording):
    ones = np.ones(len(recording))
    return with_channels(recording, corner_x=90 * ones, corner_y=80 * ones)


@pytest.mark.parametrize("form", ["a_{}", "a.{}", "{}_a", "a {} (mm)", "a:{}", "a{}"])
@pytest.mark.parametrize("axes", ["xy", "XYZ"])
def test_a_point_is_found_however_its_axes_are_spelt(form, axes):
    channels = tuple(form.format(axis) for axis in axes)
    assert named_points(["speed", *reversed(channels)]) == [("a", channels)]


def test_an_x_within_a_word_is_no_axis():
    assert named_points(["fixed", "fiyed", "lone_x"]) == []


@pytest.mark.parametrize("n_axes", [2, 3])
def test_points_that_keep_their_distances_are_a_body(n_axes):
    scene = find_scene([animal(0, n_axes, hidden=0.2)])
    [body] = scene.bodies
    assert names(body.points) == sorted(SHAPE)
    links = {frozenset(body.points[at].name for at in link) for link in body.links}
    assert {"nose", "left ear"} in links and {"nose", "right ear"} in links
    assert {"left paw", "right paw"} not in links


def test_the_order_of_columns_changes_nothing():
    assert find_scene([reordered(group(0, 2))]) == find_scene([group(0, 2)])


def test_animals_are_told_apart_by_their_distances():
    bodies = find_scene([unrelated(group(0, 3).values)]).bodies
    numbers = [sorted(int(name[1:]) for name in names(body.points)) for body in bodies]
    assert sorted(numbers) == np.arange(21).reshape(3, 7).tolist()


@pytest.mark.parametrize(
    ("form", "count"),
    [("m{n} {part}", 2), ("mouse_{n}_{part}", 2), ("{part}_{n}", 2), ("{side} {part}", 1)],
)
def test_names_tell_apart_animals_that_stay_together_but_not_a_bodys_sides(form, count):
    values = animal(0).values[:, :6]
    channels = [
        f"{form.format(n=n, side=side, part=part)} {axis}"
        for n, side in enumerate(["left", "right"])
        for part in ("nose", "ear", "neck")
        for axis in "xy"
    ]
    assert len(find_scene([Recording(np.hstack([values, values + 0.5]), channels)]).bodies) == count


@pytest.mark.parametrize("kind", ["noise", "levels", "drift"])
def test_unrelated_signals_stay_raw(kind):
    noise = np.random.default_rng(0).normal(size=(600, 12))
    levels = 100 * noise[0]
    values = {"noise": noise, "levels": noise + levels, "drift": noise.cumsum(axis=0) + levels}
    scene = find_scene([unrelated(values[kind])])
    assert (scene.bodies, len(scene.doubtful)) == ((), 6)


def test_accelerometers_that_bounce_together_are_no_body():
    bounce = np.sin(np.arange(600) / 3)[:, None]
    assert not find_scene([unrelated(9.8 * np.eye(3).ravel() + bounce, 3)]).bodies


def test_names_and_units_of_other_vectors_rule_a_body_out():
    body = animal(0, 3)
    assert not find_scene([body.replace(channels=[f"force {x}" for x in body.channels])]).bodies
    assert not find_scene([body.replace(units=dict.fromkeys(body.channels, "N"))]).bodies


def test_a_point_of_no_body_is_a_landmark_only_if_it_is_known_to_be_a_position():
    table = with_corner(animal(0))
    assert names(find_scene([table]).doubtful) == ["corner"]
    assert names(find_scene([table], BodyOptions("all")).landmarks) == ["corner"]
    tracked = table.replace(motion=Motion(tracks=(table.channels,)))
    assert names(find_scene([tracked]).landmarks) == ["corner"]


def test_the_option_settles_doubt():
    noise = unrelated(np.random.default_rng(0).normal(size=(100, 8)))
    [body] = find_scene([noise], BodyOptions(["p0", "p1", "p3"])).bodies
    assert names(body.points) == ["p0", "p1", "p3"]
    assert not find_scene([animal(0)], BodyOptions("none")).bodies
    assert [x.name for x in find_scene([group(0, 2)], BodyOptions(["m1"])).bodies] == ["m1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": ["nose", "tale", "back"]}, 'No point is called "tale". Is it "tail"?'),
        ({"points": ["nose", "tail"]}, "a body needs 3 points .* and there are 2"),
        ({"points": "nose"}, 'Give "all", "none" or a list'),
        ({"up": "north"}, 'Up is "north". Choose from: x, y'),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(DoaeError, match=message):
        find_scene([animal(0)], BodyOptions(**options))


@pytest.mark.parametrize(
    ("axes", "sign", "up"), [([0, 1, 2], 1, "z"), ([1, 2, 0], 1, "y"), ([0, 2, 1], -1, "-y")]
)
def test_up_is_found_from_the_data_even_against_a_formats_default(axes, sign, up):
    body = animal(0, 3)
    points = sign * body.values.reshape(len(body), -1, 3)[..., axes]
    body = body.replace(values=points.reshape(len(body), -1))
    assert find_scene([body]).up == up
    assert find_scene([body.replace(motion=Motion(up="x"))]).up == up
    assert find_scene([body], BodyOptions(up="x")).up == "x"


def test_points_in_one_plane_lie_on_the_floor():
    body = animal(0, 3)
    assert find_scene([body.replace(values=body.values * np.tile([1, 1, 0], 7))]).up == "z"


def test_a_body_is_found_in_clips_in_most_of_which_it_rests():
    clips = [animal(0).cut(start, start + 25) for start in range(0, 600, 25)]
    assert len(find_scene(clips).bodies) == 1
