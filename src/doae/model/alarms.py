# ruff: noqa
from doae.faults.alarms import FALSE_ALARMS, Alarms

Alarms.of = staticmethod(lambda model, *rest: model.alarms(*rest))  # type: ignore
