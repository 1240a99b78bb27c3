"""Where a command's report goes, and writing it."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from doae.errors import DoaeError
from doae.files import check_output, check_page

ReportPath = Annotated[
    Path | None, Option("--report", metavar="PAGE", help="Write the report here instead.")
]
NoReport = Annotated[bool, Option("--no-report", help="Write no report.")]


def report_path(
    named: Path | None, output: Path | None, inputs: list[Path], usual: str = "report.html"
) -> Path:
    """The page that was named, or else one beside `output`; checked before any work is done."""
    if named:
        page = named
    elif output:
        page = output.parent / f"{output.stem}.html"
    else:
        page = Path(usual)
    if output:
        check_output(output)
        if page.resolve() == output.resolve():
            raise DoaeError(f"{page} would be both the result and its report. Rename one of them.")
    if named:
        check_output(page, inputs)
    else:
        check_page(page, inputs)
    return page


def write_report(page: Path, *contents: Any) -> str:
    from doae.report.model_report import write_model_report

    write_model_report(page, *contents)
    return f"The report is {page}."
