import numpy as np
import pandas as pd

from doae.workflows.fewer_labels import with_share_of_labels


def test_each_class_keeps_its_share_and_a_larger_share_keeps_more(train):
    recordings = [*train, train[0].replace(labels=None)]
    truth = np.concatenate([r.labels for r in train])
    kept = []
    for share in (0.1, 0.5):
        *fewer, unlabelled = with_share_of_labels(recordings, share, np.random.default_rng(0))
        labels = np.concatenate([r.labels for r in fewer])
        kept.append(pd.notna(labels))
        assert pd.Series(labels).value_counts().tolist() == [1600 * share] * 3
        assert (labels == truth)[kept[-1]].all()
        assert not unlabelled.has_labels
    assert kept[1][kept[0]].all()
