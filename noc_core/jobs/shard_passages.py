"""Opens a shard as the search and the sampler see it: cut into passages."""

from dataclasses import dataclass, replace

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.corpus.shard import Shard
from noc_core.jobs.phases import Workspace
from noc_core.meaning.vectors import Embeddings


@dataclass(frozen=True)
class Shards:
    names: list[str]
    embeddings: list[str]  # [shard]; empty if the corpus has no vectors
    tokens: int  # of the corpus

    def __len__(self) -> int:
        return len(self.names)

    def open(self, workspace: Workspace, unit: int) -> "OpenShard":
        """Each passage has its own mix. With one for a whole book, nothing would hold its topics apart."""
        shard = workspace.get(Shard, self.names[unit])
        cut = replace(shard, documents=cut_passages(shard.documents, self.tokens))
        return OpenShard(cut, shard.documents, workspace, self.embeddings[unit] if self.embeddings else None)


@dataclass(frozen=True)
class OpenShard:
    shard: Shard  # whose documents are the passages
    whole: EncodedDocuments
    workspace: Workspace
    embeddings: str | None

    def vectors(self) -> Array | None:
        """Reads the passages' vectors, which a mere sweep does without."""
        if self.embeddings is None:
            return None
        embeddings = self.workspace.get(Embeddings, self.embeddings)
        return embeddings.of_passages(self.whole.token_starts(), self.shard.documents.token_starts())

    def passages(self) -> Passages:
        return Passages.of(self.shard.documents, self.vectors())
