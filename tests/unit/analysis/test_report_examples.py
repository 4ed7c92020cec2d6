import pytest
from planted import planted_documents

from noc_core.analysis import batches
from noc_core.corpus.documents import Document
from noc_core.report.examples import CANDIDATES, EXAMPLES, choose_examples, find_candidates
from noc_core.storage.model_file import read_model


@pytest.mark.parametrize("batch_size", [4000, 5])
def test_copies_do_not_crowd_out_other_examples(small_run, monkeypatch, batch_size):
    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", batch_size)
    model = read_model(str(small_run))
    texts = [", ".join(map(" ".join, each["tokens"])) for each in planted_documents(3, 2, 60, length=30)]
    originals = [Document(f"original {row}", text) for row, text in enumerate(texts)]
    before = find_candidates(model, originals)
    favourites = sorted({candidates[0][2] for candidates in before.values()})
    copies = [
        Document(f"copy {row} {copy}", [text, text.upper(), f"{text}! ref{copy}x"][copy % 3])
        for row, text in enumerate(favourites)
        for copy in range(2 * CANDIDATES)
    ]
    after = find_candidates(model, copies + originals)
    assert after.keys() == before.keys()
    for topic, candidates in after.items():
        assert [share for share, _, _ in candidates] == [share for share, _, _ in before[topic]]
        shown = {example["parts"][0][0].lower()[:100] for example in choose_examples(candidates, [], [])}
        assert len(shown) == EXAMPLES
