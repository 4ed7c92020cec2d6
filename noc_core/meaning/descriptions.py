"""Finds seed words for the topics that a guide only describes."""

from collections.abc import Sequence

from noc_core.matrices import largest_places
from noc_core.meaning.embedder import Embedder
from noc_core.meaning.vectors import as_vectors, cosines

COMMONEST_WORDS = 5000  # a rarer one would seed few documents
NEAREST_WORDS = 8


def nearest_words(
    descriptions: Sequence[str], vocabulary: list[str], embedder: Embedder
) -> dict[str, list[int]]:
    """Gives each description the numbers of its words. The vocabulary has the commonest first."""
    words = embedder.embed(vocabulary[:COMMONEST_WORDS])
    centre = words.sum(axis=0) / len(words)
    found = cosines(as_vectors(embedder.embed(descriptions), centre), as_vectors(words, centre))
    return {
        text: [word for word in largest_places(row, NEAREST_WORDS).tolist() if 2 * row[word] > row.max()]
        for text, row in zip(descriptions, found, strict=True)
    }
