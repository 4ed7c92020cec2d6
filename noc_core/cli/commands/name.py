"""`noc name`."""

import os
from typing import Any

import click

from mrjobs.runners.launch import available_cores
from noc_core.cli.commands.edit import check_destination, output_option, write_edited
from noc_core.cli.options import gather, quiet_option
from noc_core.cli.read_options import read_options
from noc_core.cli.results import write_result
from noc_core.editing.edits import Edits
from noc_core.editing.splitting import Splits
from noc_core.export.table_formats import json_line
from noc_core.filesystems import files
from noc_core.model.model_file import read_model, write_model
from noc_core.naming.journal import Journal
from noc_core.naming.namer import Namer
from noc_core.naming.prompts import QUOTES, TERMS
from noc_core.naming.server import KEY_VARIABLE, Server
from noc_core.reading.documents import ReadOptions
from noc_core.reading.inputs import read_inputs
from noc_core.terminal import echo, one_line


@click.command()
@click.argument("model")
@click.option("--corpus", multiple=True, metavar="INPUT", help="Also send quotes from these documents.")
@click.option(
    "--llm-url", required=True, metavar="URL", help="An OpenAI-compatible server; there is no default."
)
@click.option(
    "--llm-model", required=True, metavar="NAME", help="The language model, as the server calls it."
)
@click.option(
    "--llm-timeout",
    default=120.0,
    show_default=True,
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="The longest wait for one reply.",
)
@click.option("--again", is_flag=True, help="Also replace the names that an earlier `noc name` gave.")
@click.option("--dry-run", is_flag=True, help="Print what would be sent, and send nothing.")
@output_option
@read_options
@quiet_option
def name(model: str, corpus: tuple[str, ...], output: str | None, quiet: bool, **values: Any) -> None:
    """Ask a language model to name the topics that you have not named. A key goes in NOC_LLM_API_KEY.

    \b
    Examples:
      noc name stores/reviews --corpus reviews.csv --llm-url http://localhost:8080/v1 --llm-model local
    """
    server = Server(
        values["llm_url"], values["llm_model"], os.environ.get(KEY_VARIABLE, ""), values["llm_timeout"]
    )
    if not values["dry_run"]:
        check_destination(model, output)
    trained = read_model(model, whole=bool(corpus))
    documents = read_inputs(corpus, gather(ReadOptions, values)) if corpus else None
    namer = Namer(trained, documents, values["again"], available_cores())
    if values["dry_run"]:
        write_result(
            (json_line({"topic": each["id"], "messages": namer.messages(each)}) for each in namer.wanted),
            None,
        )
        return
    if namer.wanted:
        quotes = f", and up to {QUOTES} quotes from your documents" if corpus else ""
        echo(
            f"Sending to {server.address}, for each of {len(namer.wanted):,} topic(s): its label and its "
            f"neighbours', {TERMS} words, {TERMS} phrases{quotes}. --dry-run shows it all.",
            err=True,
        )
    journal, names = Journal(_journal_path(model, output), server.model), []
    for topic, found, fault in namer.ask(server, journal):
        if not found:
            echo(f"Warning: topic {topic['id']} keeps its label: {fault}.", err=True)
            continue
        names.append((topic["id"], found))
        if not quiet:
            echo(f"[{topic['id']}] {one_line(topic['label'])} -> {found}", err=True)
    missed = len(namer.wanted) - len(names)
    rest = f" The same command asks again for the other {missed:,}." if missed else ""
    echo(f"Named {len(names):,} topic(s).{rest}" if namer.wanted else "All topics have names.", err=True)
    if names:
        write_edited(model, output, Edits(suggestions=names), Splits(), trained)
    elif output:
        write_model(output, trained)
    if not missed:
        journal.remove()


def _journal_path(model: str, output: str | None) -> str:
    """Hides it beside the output, or in the store."""
    folder, _, file = files.absolute(output or files.join(model, "store")).rpartition("/")
    return f"{folder}/.{file}.naming"
