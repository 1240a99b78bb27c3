"""Which rows of a table are wanted, where it covers several subjects or tiers."""

import re

from doae.errors import DoaeError
from doae.io.annotations.table import AnnotationTable
from doae.io.options import Options
from doae.recordings.labels import subject_key
from doae.recordings.names import plain_name, tidy_name

COMMENTS = re.compile(r"(comment|note|remark)s?( .*)?")


def of_subject(table: AnnotationTable, options: Options) -> AnnotationTable:
    rows = table.rows
    role = next((role for role in ("subject", "participant") if role in rows), None)
    if not options.label_subject or not role:
        return table
    wanted = subject_key(tidy_name(options.label_subject))
    is_wanted = rows[role].map(tidy_name).map(subject_key) == wanted
    if not is_wanted.any():
        subjects = ", ".join(filter(None, rows[role].unique())) or "none"
        table = table.with_remark(f'no row is of "{options.label_subject}" (subjects: {subjects})')
    return table._replace(rows=rows[is_wanted])


def of_tier(table: AnnotationTable, options: Options) -> AnnotationTable:
    """The tier that is named, or else the only one that holds no comments."""
    rows = table.rows
    if "tier" not in rows or rows.empty:
        return table
    tiers = rows["tier"].unique().tolist()
    if options.label_column:
        chosen = [tier for tier in tiers if plain_name(tier) == plain_name(options.label_column)]
        if not chosen:
            listed = ", ".join(tiers)
            table = table.with_remark(f'no tier is "{options.label_column}" (tiers: {listed})')
    else:
        chosen = [tier for tier in tiers if not COMMENTS.fullmatch(plain_name(tier))] or tiers
        if len(chosen) > 1:
            raise DoaeError(
                f"{table.source}: its tiers run side by side. Name the one to learn with "
                f"--label-column, from: {', '.join(tiers)}."
            )
        if others := [tier for tier in tiers if tier not in chosen]:
            table = table.with_remark(
                f'the labels are the tier "{chosen[0]}"; --label-column picks {" or ".join(others)}'
            )
    headings = table.headings | {"label": chosen[0]} if chosen else table.headings
    return table._replace(rows=rows[rows["tier"].isin(chosen)], headings=headings)


def named(table: AnnotationTable, options: Options) -> AnnotationTable:
    """Stretches that have no label take that of the one behaviour to learn."""
    if "label" in table.rows or ("subject" in table.rows and "start" not in table.rows):
        return table
    if len(options.behaviours) != 1:
        raise DoaeError(
            f"{table.source}: its rows have no labels. Add a column label, or name them all "
            "with --behaviours NAME."
        )
    return table._replace(rows=table.rows.assign(label=options.behaviours[0]))
