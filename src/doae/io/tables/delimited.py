"""Planning how to parse delimited text, as the options have it."""

from functools import partial

from doae.io.options import Options
from doae.io.tables.columns import holds_names
from doae.io.text.plan import Plan, plan_table


def plan_for(source: object, text: str, options: Options, delimiter: str | None = None) -> Plan:
    is_text = partial(holds_names, options)
    plan = plan_table(source, text, is_text, delimiter, options.header_line)
    return plan._replace(missing=options.missing_words)
