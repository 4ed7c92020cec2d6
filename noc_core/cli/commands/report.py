"""`noc report`."""

import os
from typing import Any

import click

from mrjobs.runners.launch import available_cores
from noc_core.breakdown.counting import Breakdown
from noc_core.breakdown.dates import PERIODS
from noc_core.cli.commands.breakdown import date_order_option
from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import gather
from noc_core.cli.read_options import read_options
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.model.model_file import model_path, read_model
from noc_core.reading.inputs import read_inputs
from noc_core.reading.readers import ReadOptions
from noc_core.report.corpus_data import corpus_data
from noc_core.report.data import model_data
from noc_core.report.history import history_data
from noc_core.report.page import render_page
from noc_core.storage.layout import MODEL_FILE, is_store
from noc_core.terminal import echo
from noc_core.topics.catalogue import catalogue_of


@click.command()
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option(
    "--corpus", multiple=True, metavar="INPUT", help="Count and quote these documents; may be repeated."
)
@click.option("--full-text", is_flag=True, help="Put every document in the page, whole, not a few excerpts.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Draw each topic's share by this column.")
@click.option("--period", type=click.Choice(PERIODS), help="Read the column as dates, and draw lines.")
@date_order_option
@click.option("--title", metavar="TEXT", help="The page's heading.  [default: MODEL's name]")
@read_options
def report(model: str, output: str, corpus: tuple[str, ...], title: str | None, **values: Any) -> None:
    """Write one page for reading and correcting the topics, which needs no network.

    \b
    Examples:
      noc report runs/reviews -o reviews.html --corpus reviews.csv
      noc report runs/reviews -o reviews.html --corpus reviews.csv --full-text --by date --period month
    """
    if len(set(values["by"])) > 1:  # click would keep the last in silence
        raise InputError("--by takes one column. Write a report for each.")
    by, full_text = next(iter(values["by"]), None), values["full_text"]
    period, date_order = values["period"], values["date_order"]
    guard_outputs({"-o": output}, model)
    if not output.lower().endswith((".html", ".htm")):
        raise InputError(f"{output}: the report is a web page. End -o in .html.")
    if (full_text or by is not None) and not corpus:
        raise InputError(f"{'--full-text' if full_text else '--by'} needs the documents. Add --corpus INPUT.")
    if (period or date_order) and by is None:
        raise InputError("--period and --date-order are for a column of dates. Name it with --by.")
    path = model_path(model)
    documents = (
        read_inputs(corpus, gather(ReadOptions, values), [] if by is None else [by]) if corpus else None
    )
    trained = read_model(path, whole=bool(corpus))
    data = model_data(trained) | history_data(files.absolute(path), catalogue_of(trained))
    if documents is not None:
        breakdown = None if by is None else Breakdown(catalogue_of(trained), by, period, date_order)
        data |= corpus_data(trained, documents, full_text, breakdown, available_cores())
    edited = None if is_store(model) else f"{_name_of(model)}-edited.noc"
    data |= {"title": title or _name_of(model), "source": model, "edited": edited}
    files.publish(output, render_page(data))
    echo(f"The report is {output}", err=True)


def _name_of(model: str) -> str:
    return os.path.basename(files.absolute(model).removesuffix(f"/{MODEL_FILE}")).removesuffix(".noc")
