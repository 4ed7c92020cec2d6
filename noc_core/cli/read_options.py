"""Declares the options for how the input is read."""

import click

from noc_core.cli.options import field_option, together
from noc_core.reading.documents import FORMATS, ReadOptions

read_options = together(
    click.option(
        "--text-field",
        "text_fields",
        multiple=True,
        default=ReadOptions.text_fields,
        metavar="NAME",
        help="The field or column with the text, such as data.text; may be repeated.  [default: text]",
    ),
    field_option(ReadOptions, "id_field", "The field or column with the id."),
    click.option("--embedding-field", metavar="NAME", help="The field or column with your own vectors."),
    field_option(
        ReadOptions,
        "format",
        "What the inputs are, where their names do not say.",
        type=click.Choice(FORMATS, case_sensitive=False),
    ),
    field_option(ReadOptions, "encoding", "Of the input files."),
    field_option(ReadOptions, "file_per_document", "Read each text file as one document.", is_flag=True),
)
