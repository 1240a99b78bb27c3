import numpy as np
from animals import animal, filmed, group

import doae
from doae.report.poses import pose_sections


def test_each_class_is_drawn_in_the_bodys_own_frame():
    recordings = [animal(0, hidden=0.1), filmed(animal(1), 2, 30, 500)]
    model = doae.FrameClassifier(quick=True, random_state=0).fit(recordings).fitted()
    [(heading, [picture])] = pose_sections(model, recordings)
    assert heading == "What does each class look like?"
    assert [ax.get_title() for ax in picture.figure.axes] == ["rest", "wag", "walk"]
    for ax in picture.figure.axes:
        # The points are in the order of their names: the nose is up, and the tail down.
        heights = ax.lines[0].get_ydata()
        assert (np.argmax(heights), np.argmin(heights)) == (3, 6)


def test_each_animal_is_drawn_in_each_state():
    pair = group(0, 2)
    model = doae.StateFinder(n_states=2, random_state=0).fit(pair).fitted()
    [(heading, pictures)] = pose_sections(model, [pair])
    assert heading == "What does each state look like?"
    assert [len(picture.figure.axes) for picture in pictures] == [2, 2]


def test_there_is_no_section_without_a_body():
    model = doae.FrameClassifier(quick=True, points="none").fit(animal(0)).fitted()
    assert pose_sections(model, [animal(0)]) == []
