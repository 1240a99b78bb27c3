import pytest

import doae


def test_a_list_of_paths_is_named_as_such(quick_model):
    with pytest.raises(doae.DoaeError, match=r"X is a list of paths\. Give their folder"):
        quick_model.predict(["a.csv", "b.csv"])


def test_a_plot_of_one_recording_takes_a_list_of_one_and_refuses_more(train):
    assert doae.plot_labels([train[0].replace(name="take")]).get_title("left").startswith("take")
    with pytest.raises(doae.DoaeError, match=r"There are 4 recordings\. Give one"):
        doae.plot_labels(train)


def test_an_unknown_option_of_read_lists_the_known_ones():
    with pytest.raises(TypeError, match=r'read\(\) has no option "sep"\. It takes: .*header_line'):
        doae.read("a.csv", sep=";")
