"""`noc rollback`."""

import click

from noc_core.retraining.store import roll_back


@click.command()
@click.argument("store")
@click.argument("version", type=int, required=False)
def rollback(store: str, version: int | None) -> None:
    """Make VERSION current; by default, the one that the current version replaced.

    Nothing is deleted, and that version's settings return. Retraining does not publish again what was
    rolled back, unless it is given other settings or --force.

    \b
    Example:
      noc rollback stores/reviews
    """
    click.echo(f"Version {roll_back(store, version)} is current.")
