"""The option that sets the threshold of alarms."""

from typing import Annotated

from typer import Option

FalseAlarms = Annotated[
    float | None,
    Option(metavar="SHARE", help="Of sound frames, how many may raise an alarm; else 0.002."),
]


def false_alarm_share(given: float | None) -> float:
    from doae.faults.alarms import FALSE_ALARMS

    return FALSE_ALARMS if given is None else given
