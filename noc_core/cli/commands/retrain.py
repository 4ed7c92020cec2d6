"""`noc retrain`."""

import logging
import time
from contextlib import ExitStack
from typing import Any

import click

from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import config_option, field_option, given_options, settings_options
from noc_core.cli.read_options import read_options
from noc_core.cli.runner_options import list_option, make_launcher, runner_options
from noc_core.errors import LockedError, NocError
from noc_core.filesystems import files
from noc_core.retraining.policy import Policy
from noc_core.storage.outputs import Folder


@click.command()
@click.argument("store")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@field_option(Policy, "from_scratch", "Start from nothing; topics still inherit their ids.", is_flag=True)
@field_option(Policy, "force", "Publish even if the gate objects, or after a rollback.", is_flag=True)
@list_option("--forget", "OPTION", "Unset an option that the store remembers, such as themes; or all.")
@field_option(Policy, "keep", "Versions to keep.", type=click.IntRange(1), metavar="N")
@field_option(
    Policy,
    "held_out",
    "Documents kept out of training for the gate; at most 5% of the corpus.",
    type=click.IntRange(0, 20_000),
    metavar="N",
)
@field_option(Policy, "max_perplexity_rise", "The gate's limit; 0.05 is 5%.", metavar="SHARE")
@field_option(Policy, "max_shrink", "The gate's limit on lost documents or tokens.", metavar="SHARE")
@click.option("--log-file", metavar="FILE", help="Append the whole log to this file, even with --quiet.")
@click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="Of standard error and the log file.",
)
@click.option("--metrics-file", metavar="FILE.prom", help="Write the outcome for Prometheus to collect.")
@settings_options
@read_options
@runner_options
@config_option
@click.option("--quiet", is_flag=True, help="Show only errors.")
def retrain(
    store: str, log_file: str | None, log_format: str, metrics_file: str | None, **values: Any
) -> None:
    """Train the next version on the corpus as it now stands, and publish it if it passes the gate.

    The store remembers its options, and topics that survive keep their ids.
    Exits 3 if the gate refuses, and 4 if another run has the store.

    \b
    Example:
      noc retrain stores/reviews reviews.jsonl --quiet
    """
    # Late: scikit-learn takes a second to load, and `noc --help` does without it.
    from noc_core.progress import log, log_to_file, show_progress
    from noc_core.retraining.monitoring import write_metrics

    began, exit_code, published = time.monotonic(), 0, False
    with ExitStack() as stack:
        report = stack.enter_context(show_progress(values["quiet"], log_format, logging.ERROR))
        gauges = None  # until that file is known to be safe to write
        try:
            guard_outputs(
                {"--log-file": log_file, "--metrics-file": metrics_file}, folder=Folder(store, store=True)
            )
            gauges = metrics_file
            if log_file:
                stack.enter_context(log_to_file(log_file, log_format))
            published = _retrain(store, values, report)
        except NocError as error:
            exit_code = error.exit_code
            log.error(str(error), extra={"figures": {"exit_code": exit_code}})
        except KeyboardInterrupt:
            exit_code = 1
            log.error("Stopped. The same command resumes the retrain.", extra={"figures": {"exit_code": 1}})
        except Exception:
            # Nobody is watching, so even a bug has to reach the log and the metrics.
            exit_code = 1
            log.exception("The retrain failed unexpectedly.", extra={"figures": {"exit_code": 1}})
        # The run that holds the lock will write the metrics.
        if gauges and exit_code != LockedError.exit_code:
            try:
                write_metrics(gauges, files.absolute(store), exit_code, published, time.monotonic() - began)
            except NocError as error:
                exit_code = exit_code or error.exit_code
                log.error(str(error), extra={"figures": {"exit_code": exit_code}})
    click.get_current_context().exit(exit_code)


def _retrain(store: str, values: dict[str, Any], report: Any) -> bool:
    from noc_core.progress import log
    from noc_core.retraining import cycle
    from noc_core.retraining.choices import Choices, names_to_forget
    from noc_core.retraining.request import Request, make_request

    given, forget = given_options(), names_to_forget(values["forget"])
    launcher = make_launcher(values, values["inputs"], store)

    def ask(remembered: Choices) -> Request:
        request = make_request(values["inputs"], given, remembered, forget)
        for message in request.settings.unheeded(given) + launcher.unheeded(given):
            log.warning(message)
        return request

    return cycle.retrain(store, ask, launcher, report)
