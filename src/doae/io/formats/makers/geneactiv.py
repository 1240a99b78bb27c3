"""GENEActiv's CSV: a hundred lines of properties, then stamped rows with no header."""

from doae.io.formats.makers.export import Export, in_stated_zone, numbered
from doae.io.text.numbers import is_number
from doae.recordings.recording import Recording

# Each column's unit. Only a file of epochs has those after the temperature.
COLUMNS = {
    "time": "",
    "x": "g",
    "y": "g",
    "z": "g",
    "light": "lux",
    "event marker": "",
    "temperature": "°C",
    "sum of magnitudes": "g",
    "x deviation": "g",
    "y deviation": "g",
    "z deviation": "g",
    "peak light": "lux",
}


def read_geneactiv(file: Export) -> list[Recording]:
    at = file.find(r"\d+[-/.]\d+[-/.]\d+[ T]\d.*")
    width = len(file.cells(at))
    above = file.cells(at - 1)
    if len(above) == width and not any(map(is_number, above)):  # Someone has added a header.
        table = file.table(above, at)
    else:
        table = file.table(numbered(list(COLUMNS), width), at, list(COLUMNS.values()))
    zone = file.stated(r"Time Zone.(GMT.*)")
    return [x.replace(clock=in_stated_zone(x.clock, zone)) for x in file.stamped(table)]
