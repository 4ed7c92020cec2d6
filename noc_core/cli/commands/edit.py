"""`noc edit`."""

import re
from typing import Any

import click

from mrjobs.runners.launch import available_cores
from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import gather
from noc_core.cli.read_options import read_options
from noc_core.editing.edits import Edits
from noc_core.editing.splitting import Splits, edit_and_split
from noc_core.errors import InputError
from noc_core.model.model import Model
from noc_core.model.model_file import read_model, write_model
from noc_core.reading.documents import ReadOptions
from noc_core.reading.inputs import read_inputs
from noc_core.retraining.revision import edit_store
from noc_core.storage.layout import is_store
from noc_core.terminal import echo

output_option = click.option(
    "-o", "--output", metavar="FILE", help="The new model.  [default: a store's next version]"
)


@click.command()
@click.argument("model")
@click.option("--name", "names", multiple=True, metavar="ID=TEXT", help="Give a topic its label.")
@click.option("--merge", "merges", multiple=True, metavar="ID,ID", help="Make them one, under the first id.")
@click.option("--move", "moves", multiple=True, metavar="ID=PARENT", help="Hang a topic from another.")
@click.option("--drop", "drops", multiple=True, metavar="ID", help="Hide a topic and its subtopics.")
@click.option("--themes", type=click.IntRange(1), metavar="N", help="Regroup under N first-level topics.")
@click.option("--split", "splits", multiple=True, metavar="ID", help="Search a leaf for subtopics.")
@click.option("--corpus", multiple=True, metavar="INPUT", help="The training corpus, which --split needs.")
@output_option
@read_options
def edit(
    model: str,
    names: tuple[str, ...],
    merges: tuple[str, ...],
    moves: tuple[str, ...],
    drops: tuple[str, ...],
    themes: int | None,
    splits: tuple[str, ...],
    corpus: tuple[str, ...],
    output: str | None,
    **values: Any,
) -> None:
    """Name, merge, move, drop or split topics. Options may be repeated. A store's edits outlast retraining.

    \b
    Examples:
      noc edit stores/reviews --name 3="Battery life" --merge 7,9 --drop 12
      noc edit runs/reviews --themes 8 -o reviews.noc
      noc edit stores/reviews --split 5 --corpus reviews.csv
    """
    edits = Edits(
        names=[_pair(text, "--name", "TEXT") for text in names],
        moves=[(topic, _id(parent)) for topic, parent in (_pair(text, "--move", "PARENT") for text in moves)],
        merges=[list(map(_id, text.split(","))) for text in merges],
        drops=[_id(part) for text in drops for part in text.split(",")],
        themes=themes,
    )
    if splits and not corpus:
        raise InputError("--split reads the topic's documents again. Add --corpus with the training corpus.")
    if corpus and not splits:
        raise InputError("Only --split reads a corpus. Add --split ID, or leave --corpus out.")
    check_destination(model, output)
    wanted = Splits(
        topics=[_id(part) for text in splits for part in text.split(",")],
        documents=read_inputs(corpus, gather(ReadOptions, values)) if corpus else (),
        workers=available_cores(),
    )
    write_edited(model, output, edits, wanted)


def check_destination(model: str, output: str | None) -> None:
    guard_outputs({"-o": output}, model)
    if not output and not is_store(model):
        raise InputError(f"{model} is not a store, so the edited model needs a name. Add -o FILE.")


def write_edited(
    model: str, output: str | None, edits: Edits, splits: Splits, read: Model | None = None
) -> None:
    """Writes the file of -o, or else the store's next version. `read` is the model, if it is at hand."""
    if output:
        write_model(output, edit_and_split(read or read_model(model, whole=False), edits, splits))
        echo(f"The edited model is {output}", err=True)
    else:
        version = edit_store(model, edits, splits).version
        echo(f"Published version {version}. `noc rollback` undoes it.", err=True)


def _pair(text: str, option: str, value: str) -> tuple[int, str]:
    topic, sign, rest = text.partition("=")
    if not sign:
        raise InputError(f"{option} {text!r} has no = in it. Give {option} ID={value}.")
    return _id(topic), rest


def _id(text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise InputError(f"{text[:40]!r} is not a topic's id. `noc topics` lists the ids.")
    return int(text)
