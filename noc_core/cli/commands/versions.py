"""`noc versions`."""

import json
from dataclasses import asdict

import click

from noc_core.storage.versions import read_index, version_folder
from noc_core.terminal import echo

_ROW = "{:1} {:>7}  {:20}  {:5}  {:>10}  {:>6}  {:>10}  {}"


@click.command()
@click.argument("store")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")  # the shared options would load NumPy
def versions(store: str, as_json: bool) -> None:
    """List a store's versions, oldest first. A star marks the current one.

    \b
    Example:
      noc versions stores/reviews
    """
    index = read_index(store)
    if as_json:
        from noc_core.retraining.old_stores import migrated  # late, as the table needs no model

        index = migrated(store, index)
        listed = [asdict(entry) | {"path": version_folder(store, entry.version)} for entry in index.versions]
        for fields in listed:
            del fields["ingredients"]
        rejected = sorted({rejection.rejected.version for rejection in index.rejections})
        echo(json.dumps({"current": index.current, "versions": listed, "rejected": rejected}))
        return
    echo(_ROW.format("", "version", "published", "start", "documents", "topics", "perplexity", "changes"))
    for entry in index.versions:
        star = "*" if entry.version == index.current else ""
        perplexity = "-" if entry.perplexity is None else f"{entry.perplexity:.1f}"
        changes = ", ".join(f"{count} {kind}" for kind, count in entry.changes.items() if count)
        changes += " (forced)" if entry.overridden else ""
        figures = f"{entry.documents:,}", entry.topics, perplexity
        echo(_ROW.format(star, entry.version, entry.published, entry.start, *figures, changes))
