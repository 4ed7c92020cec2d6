"""Trains while showing progress, for the commands and the Python API."""

from noc_core.editing.guide import NO_GUIDE, Guide
from noc_core.jobs.phases import Launcher
from noc_core.model.settings import Settings
from noc_core.progress import show_progress
from noc_core.reading.readers import ReadOptions
from noc_core.text.stop_words import TextOptions
from noc_core.training import driver


def run_training(
    inputs: tuple[str, ...],
    output: str,
    settings: Settings,
    options: ReadOptions,
    text: TextOptions,
    launcher: Launcher,
    quiet: bool,
    guide: Guide = NO_GUIDE,
    embedder: object = None,
) -> str:
    source = driver.find_source(inputs, options, text, guide, driver.find_embedder(embedder, options, guide))
    with show_progress(quiet) as report:
        return driver.train(source, output, settings, launcher, report)
