"""`noc breakdown`."""

from typing import Any

import click

from mrjobs.runners.launch import available_cores
from noc_core.breakdown.counting import Breakdown, fill_breakdown
from noc_core.breakdown.dates import ORDERS, PERIODS
from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import gather, quiet_option
from noc_core.cli.read_options import read_options
from noc_core.cli.results import write_result
from noc_core.errors import InputError
from noc_core.export.table_formats import Datum, output_format, table_lines
from noc_core.model.model_file import read_model
from noc_core.reading.ids import with_distinct_ids
from noc_core.reading.inputs import read_inputs
from noc_core.reading.readers import ReadOptions
from noc_core.terminal import echo
from noc_core.topics.catalogue import catalogue_of

date_order_option = click.option(
    "--date-order", type=click.Choice(ORDERS), help="How to read 03/04/21.  [default: as other dates show]"
)


@click.command()
@click.argument("source", metavar="MODEL")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--by", required=True, multiple=True, metavar="COLUMN", help="The column or field to count by.")
@click.option("--period", type=click.Choice(PERIODS), help="Read the column as dates, and count by this.")
@date_order_option
@click.option("--level", type=click.IntRange(0), help="Roll deeper topics up to this level of the tree.")
@click.option("-o", "--output", metavar="FILE", help=".csv or .tsv.  [default: CSV on standard output]")
@read_options
@quiet_option
def breakdown(
    source: str, inputs: tuple[str, ...], by: tuple[str, ...], output: str | None, quiet: bool, **values: Any
) -> None:
    """Count each topic's documents by the values of a column, or by date.

    \b
    Examples:
      noc breakdown runs/reviews reviews.csv --by rating --level 1
      noc breakdown runs/reviews reviews.csv --by date --period month -o trend.csv
    """
    if len(set(by)) > 1:  # click would keep the last in silence
        raise InputError("--by takes one column. Run the command for each, or see `noc infer --keep`.")
    guard_outputs({"-o": output}, source)
    extension = output_format(output) if output else ".csv"
    model = read_model(source)
    table = Breakdown(catalogue_of(model), by[0], values["period"], values["date_order"])
    documents = with_distinct_ids(read_inputs(inputs, gather(ReadOptions, values), by[:1]))
    fill_breakdown(table, model, documents, available_cores())
    records = (
        (row | {table.key: Datum(row[table.key])}).values() for row in table.stream_rows(values["level"])
    )
    write_result(table_lines(table.header, records, extension), output)
    if not quiet:
        renamed = "" if table.key == table.column else f", written as {table.key!r}"
        echo(f"{len(table.values()):,} {table.period or 'value'}(s) of {table.column!r}{renamed}", err=True)
