import numpy as np

import doae


def test_suggestions_cover_the_classes_and_avoid_what_is_labelled(train):
    blank = [r.replace(labels=None) for r in train]
    encoder = doae.SignalEncoder(random_state=0).fit(blank)

    def classes(table):
        by_name = {r.name: r.labels for r in train}
        return {by_name[x.file][round(25 * (x.start + x.end))] for x in table.itertuples()}

    table = doae.suggest(encoder, blank, count=4, seconds=1)
    np.testing.assert_allclose(table.end - table.start, 1)
    assert classes(table) == {"01A", "walking", "running"}
    partly = [r.replace(labels=np.where(r.labels == "running", None, r.labels)) for r in train]
    assert classes(doae.suggest(encoder, partly, count=3, seconds=1)) == {"running"}
