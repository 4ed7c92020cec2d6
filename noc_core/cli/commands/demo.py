"""`noc demo`."""

import json
import tempfile

import click

from mrjobs.runners.launch import JobLauncher
from noc_core.cli.commands.report import report
from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import quiet_option
from noc_core.cli.topic_tree import print_glimpse
from noc_core.demo.docstrings import demo_documents
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.model.model_file import read_model
from noc_core.model.settings import Settings
from noc_core.reading.readers import ReadOptions
from noc_core.storage.layout import is_run
from noc_core.storage.outputs import Folder
from noc_core.text.stop_words import TextOptions
from noc_core.topics.descriptions import describe_topics
from noc_core.train import run_training
from noc_core.training.run import check_usable

CORPUS_FILE = "noc-demo.jsonl"
REPORT_FILE = "report.html"
TITLE = "Python docstrings"


@click.command()
@click.option("-o", "--output", metavar="DIR", help="Keep the corpus and the run here, and write a report.")
@quiet_option
def demo(output: str | None, quiet: bool) -> None:
    """Train on the docstrings of Python and of noc's dependencies, and print the tree.

    \b
    Example:
      noc demo -o noc-demo
    """
    if output:
        _check_folder(output)
    with tempfile.TemporaryDirectory(prefix="noc-demo-") as scratch:
        folder = output or scratch
        corpus = files.join(folder, CORPUS_FILE)
        # A second demo in the folder resumes the first, even if a package has changed since.
        if not files.exists(corpus):
            lines = (json.dumps({"id": name, "text": text}) + "\n" for name, text in demo_documents())
            files.publish(corpus, "".join(lines).encode())
        path = run_training((corpus,), folder, Settings(), ReadOptions(), TextOptions(), JobLauncher(), quiet)
        print_glimpse(describe_topics(read_model(path), top=5))
        if output:
            page = files.join(output, REPORT_FILE)
            report.main(["-o", page, "--title", TITLE, "--corpus", corpus, "--", path], standalone_mode=False)


def _check_folder(folder: str) -> None:
    """The user did not name the demo's files, so only an earlier demo's may be replaced."""
    corpus, page = files.join(folder, CORPUS_FILE), files.join(folder, REPORT_FILE)
    check_usable(folder)
    if is_run(folder) and not files.exists(corpus):
        raise InputError(f"{folder} holds a run that is not the demo's. Choose another -o.")
    if files.exists(page) and (files.is_folder(page) or TITLE.encode() not in files.read(page)):
        raise InputError(f"{page} is not the demo's report. Choose another -o, or move it away.")
    guard_outputs({"the report": page, "the corpus": corpus}, folder=Folder(folder))
