"""Tags documents in a map-only job. The driver cuts the input up, so one large file keeps many tasks busy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from noc_core.errors import InputError, NocError
from noc_core.filesystems import files
from noc_core.inference.tagging import Row, Tagger, TagOptions
from noc_core.jobs.phases import Launcher, Phase, Record, Workspace
from noc_core.model.model import Model
from noc_core.reading.documents import Document
from noc_core.storage.blocks import pack_in_turn, unpack
from noc_core.storage.encoding import Reread

PART_CHARACTERS = 4_000_000
PART_DOCUMENTS = 20_000


@dataclass(frozen=True)
class InferPlan:
    model: list[str]  # the names of its own block and of its sections
    prune: int
    options: TagOptions
    parts: list[str]


@dataclass(frozen=True)
class Part:
    rows: list[dict[str, Any]]  # the fields of each document, or its tags


def map_part(workspace: Workspace, plan: InferPlan, unit: int) -> Iterator[Record]:
    part = workspace.get(Part, plan.parts[unit])
    head, *sections = plan.model
    blocks = Reread(workspace.shared.fetch, sections)
    model = unpack(Model, workspace.shared.fetch(head), find_sections=lambda _: blocks)
    tagger = Tagger(model, plan.options, prune=plan.prune)
    rows = list(tagger.tag(Document(**fields) for fields in part.rows))
    yield Record("tagged", f"{unit:08}", workspace.put("tagged", Part(rows)).encode())


INFER = Phase("infer", InferPlan, map_part, None)


def tag_in_job(
    model: Model,
    prune: int,
    documents: Iterable[Document],
    options: TagOptions,
    launcher: Launcher,
    folder: str,
) -> Iterator[Row]:
    """Yields the rows in input order. `folder` is a new one that tasks can reach; the caller removes it."""
    workspace = Workspace(folder, launcher.memcached)
    parts = [workspace.put("part", part) for part in _parts(documents)]
    if not parts:
        return
    names = [workspace.shared.publish("model", block) for block in pack_in_turn(model)]
    plan = workspace.put("plan", InferPlan(names, prune, options, parts), shared=True)
    result = launcher.run(INFER, folder, files.join(folder, "job"), plan, len(parts))
    for record in result.under("refusal"):
        raise InputError(record.payload.decode())
    if len(result.records) != len(parts):
        raise NocError(f"The job tagged {len(result.records)} of {len(parts)} parts. Run the command again.")
    for record in result.records:
        yield from workspace.get(Part, record.payload.decode()).rows


def _parts(documents: Iterable[Document]) -> Iterator[Part]:
    part, characters = Part([]), 0
    for document in documents:
        part.rows.append(vars(document))
        characters += sum(map(len, document.columns.values()))
        characters += len(document.text or "") + sum(len(word) for run in document.runs or () for word in run)
        if characters >= PART_CHARACTERS or len(part.rows) >= PART_DOCUMENTS:
            yield part
            part, characters = Part([]), 0
    if part.rows:
        yield part
