import numpy as np

import doae
from doae import Recording
from doae.methods.default.rows import LabelledRows
from doae.methods.default.self_training import needs_guesses, self_train
from doae.recordings.pieces import Piece


def rows_of(labels):
    piece = Piece(np.empty((len(labels), 0)), labels, None, 0)
    return LabelledRows([piece], 2, np.random.default_rng(0))


def test_guesses_are_smoothed_and_given_labels_stay():
    truth = np.tile([0, 1], 10).repeat(40)
    labels = np.where(np.arange(800) % 400 // 4 == 12, 1 - truth, -1)
    logits = np.eye(2)[truth] + np.random.default_rng(0).standard_normal((800, 2))
    targets = self_train(rows_of(labels), lambda *_: logits.astype(np.float32))
    np.testing.assert_array_equal(targets.labels[labels >= 0], labels[labels >= 0])
    guessed = (targets.labels >= 0) & (labels < 0)
    assert 0.55 < guessed.mean() < 0.7
    assert np.mean(targets.labels[guessed] == truth[guessed]) > 0.97


def test_many_labels_need_no_guesses():
    assert needs_guesses(rows_of(np.repeat([0, -1, 1], [5, 90, 5])))
    assert not needs_guesses(rows_of(np.repeat([0, -1, 1], [25, 50, 25])))
    assert not needs_guesses(rows_of(np.tile([0, -1, -1, -1, 1, -1, -1, -1], 30)))


def test_unlabelled_frames_bring_out_a_difference_that_two_snippets_hardly_show():
    labels = np.tile([0, 1], 10).repeat(300)

    def recording(seed, labels_given):
        noise = np.random.default_rng(seed).standard_normal((6000, 6))
        return Recording(noise * (1 + 0.25 * labels[:, None]), labels=labels_given, subject=seed)

    frames = np.arange(6000)
    snippets = np.where((frames < 600) & (frames % 300 < 16), labels, None)
    train = [recording(0, snippets), recording(1, None), recording(2, None)]

    def accuracy(**settings):
        model = doae.FrameClassifier(random_state=0, **settings).fit(train)
        return model.score(recording(9, labels))

    assert accuracy() > 0.9 > accuracy(self_training=False)
