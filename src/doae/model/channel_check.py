"""Noticing a needed channel that an option takes away, or a state that is new to a model."""

import logging
from collections.abc import Sequence

from doae.errors import DoaeError
from doae.model.model import Model
from doae.recordings.channels import GROUND_SPEED
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording
from doae.recordings.units import split_unit

log = logging.getLogger("doae")


def check_choice(model: Model, chosen: Sequence[str], excluded: Sequence[str]) -> None:
    """Refuse a --channels or --exclude that takes away a column which the model reads."""
    excluded_keys = set(map(channel_key, excluded))
    chosen_keys = set(map(_without_unit, chosen))
    # The ground speed stands for coordinates, whose names only the files know.
    is_all_named = bool(chosen) and GROUND_SPEED not in chosen
    for channel in model.intake.channels:
        names = (model.intake.column_of(channel), channel)
        if not excluded_keys.isdisjoint(map(channel_key, names)):
            remedy = "Take it out of --exclude"
        elif is_all_named and chosen_keys.isdisjoint(map(_without_unit, names)):
            remedy = "Add it to --channels"
        else:
            continue
        raise DoaeError(f'The model needs "{names[0]}". {remedy}, or fit a model without it.')


def _without_unit(name: str) -> str:
    """A file's "x (mm)" serves as the model's "x (m)"."""
    return channel_key(split_unit(name)[0])


def check_states(model: Model, recordings: Sequence[Recording]) -> None:
    """Warn of each new value in a column of text states that the model knows."""
    intake = model.intake
    known = {channel_key(name) for name in intake.channels}
    columns = {channel_key(intake.column_of(name)) for name in intake.channels}
    for recording in recordings:
        for name, state in recording.states.items():
            is_new = channel_key(name) not in known and channel_key(state.column) in columns
            if is_new and (when := _first_time_in(recording, name)):
                log.warning(
                    '%s: the state "%s", first at %s, was not seen in training.',
                    recording.name or "Recording",
                    name,
                    when,
                )


def _first_time_in(recording: Recording, state: str) -> str | None:
    column = recording.channels.index(state)
    for _, part in recording.in_parts():
        is_active = part.values[:, column] == 1
        if is_active.any():
            return str(part.stamps(part.times[is_active][:1])[0])
    return None
