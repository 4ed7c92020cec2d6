"""Sends an embedder's files to the tasks, as blocks of the run."""

import threading
from dataclasses import dataclass

from noc_core.errors import InputError
from noc_core.jobs.phases import Launcher, Workspace
from noc_core.meaning.embedder import Embedder, EmbedderId, shipped_embedder
from noc_core.storage.broadcast import Broadcast

_LOADING = threading.Lock()  # a task's threads share one copy


@dataclass(frozen=True)
class ShippedEmbedder:
    id: EmbedderId
    blocks: dict[str, str]  # by the name of each file

    @classmethod
    def of(
        cls, embedder: Embedder, workspace: Workspace, label: str, launcher: Launcher
    ) -> "ShippedEmbedder":
        if launcher.runner == "inline":
            return cls(embedder.id, {})
        if not embedder.id.has_files:
            raise InputError(
                f"A Python object cannot be sent to --runner {launcher.runner}. "
                "Give the embedder's name or folder, or its vectors as embeddings=."
            )
        store = _uncached(workspace)
        return cls(
            embedder.id,
            {name: store.publish(label, path.read_bytes()) for name, path in embedder.files.items()},
        )

    def open(self, workspace: Workspace) -> Embedder:
        with _LOADING:
            return shipped_embedder(
                self.id, self.blocks, lambda name: _uncached(workspace).fetch(self.blocks[name])
            )


def _uncached(workspace: Workspace) -> Broadcast:
    """The files would push the counts out of Memcached."""
    return Broadcast(workspace.shared.folder)
