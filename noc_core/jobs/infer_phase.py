"""Tags documents in a map-only job. The driver cuts the input up, so one large file keeps many tasks busy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.errors import InputError, NocError
from noc_core.filesystems import files
from noc_core.inference.tagging import Row, Tagger, TagOptions
from noc_core.jobs.phases import Launcher, Phase, Record, Scale, Workspace
from noc_core.jobs.shipping import ShippedEmbedder
from noc_core.meaning.centroids import Meaning
from noc_core.meaning.embedder import embedder_of
from noc_core.model.model import Model
from noc_core.reading.documents import Document
from noc_core.storage.blocks import pack_head, unpack
from noc_core.storage.encoding import Reread

PART_CHARACTERS = 4_000_000
PART_DOCUMENTS = 20_000


@dataclass(frozen=True)
class InferPlan:
    model: list[str]  # the names of its own block and of its sections
    prune: int
    options: TagOptions
    parts: list[str]
    embedder: ShippedEmbedder | None


@dataclass(frozen=True)
class Part:
    rows: list[dict[str, Any]]  # the fields of each document, or its tags
    vectors: Array | None = None  # [document]: the user's own


def map_part(workspace: Workspace, plan: InferPlan, unit: int) -> Iterator[Record]:
    part = workspace.get(Part, plan.parts[unit])
    head, *sections = plan.model
    blocks = Reread(workspace.shared.fetch, sections)
    model = unpack(Model, workspace.shared.fetch(head), find_sections=lambda _: blocks)
    tagger = Tagger(model, plan.options, prune=plan.prune)
    if plan.embedder:
        plan.embedder.open(workspace)
    vectors = [None] * len(part.rows) if part.vectors is None else part.vectors
    documents = (Document(**fields, vector=vector) for fields, vector in zip(part.rows, vectors, strict=True))
    rows = list(tagger.tag(documents))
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
    parts = [workspace.put("part", part) for part in _parts(documents, model.meaning)]
    if not parts:
        return
    blocks = chain([b"".join(pack_head(model))], model.sections)
    names = [workspace.shared.publish("model", block) for block in blocks]
    wanted = model.meaning.embedder if model.meaning else None
    embedder = ShippedEmbedder.of(embedder_of(wanted), workspace, "embedder", launcher) if wanted else None
    plan = workspace.put("plan", InferPlan(names, prune, options, parts, embedder), shared=True)
    result = launcher.run(INFER, folder, files.join(folder, "job"), plan, len(parts), Scale())
    for record in result.under("refusal"):
        raise InputError(record.payload.decode())
    if len(result.records) != len(parts):
        raise NocError(f"The job tagged {len(result.records)} of {len(parts)} parts. Run the command again.")
    for record in result.records:
        yield from workspace.get(Part, record.payload.decode()).rows


def _parts(documents: Iterable[Document], meaning: Meaning | None) -> Iterator[Part]:
    rows, vectors, characters = list[dict[str, Any]](), list[Array](), 0
    for document in documents:
        rows.append({name: value for name, value in vars(document).items() if name != "vector"})
        if meaning:
            meaning.check(document)
            vectors += [] if document.vector is None else [document.vector]
        characters += sum(map(len, document.columns.values()))
        characters += len(document.text or "") + sum(len(word) for run in document.runs or () for word in run)
        if characters >= PART_CHARACTERS or len(rows) >= PART_DOCUMENTS:
            yield Part(rows, np.array(vectors) if vectors else None)
            rows, vectors, characters = [], [], 0
    if rows:
        yield Part(rows, np.array(vectors) if vectors else None)
