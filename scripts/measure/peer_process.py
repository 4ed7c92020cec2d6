"""A Python peer's whole work, as the process that is timed. It imports nothing of noc."""

import gzip
import json
import sys
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any


def read_words(path: str) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if words := [word for run in json.loads(line)["tokens"] for word in run]:
                yield words


def train_tomotopy(train: str, model_file: str, topics: int | None, sweeps: int) -> dict[str, Any]:
    """LDA, or HDP if there is no number of topics."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, seed=0) if topics else tomotopy.HDPModel(seed=0)
    for words in read_words(train):
        model.add_doc(words)
    model.train(0, workers=1)
    began = time.perf_counter()
    model.train(sweeps, workers=1)
    sampling = time.perf_counter() - began
    lda = model if topics else model.convert_to_lda()[0]
    lda.init_params = model.init_params  # `save` needs it, and the conversion leaves it out
    lda.save(model_file, full=False)
    return {
        "version": version("tomotopy"),
        "tokens": model.num_words,
        "topics": topics or model.live_k,
        "sweeps": sweeps,
        "sampling": sampling,
    }


def infer_tomotopy(model_file: str, documents: str, output: str, together: bool) -> dict[str, Any]:
    import tomotopy

    model = tomotopy.LDAModel.load(model_file)
    mixes, _ = model.infer(
        [model.make_doc(words) for words in read_words(documents)], workers=1, together=together
    )
    with open(output, "w") as lines:
        lines.writelines(json.dumps((mix > 0.01).nonzero()[0].tolist()) + "\n" for mix in mixes)
    return {"topics": model.k}


def train_gensim(train: str, topics: int, passes: int) -> dict[str, Any]:
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    dictionary = Dictionary()
    bags = [dictionary.doc2bow(words, allow_update=True) for words in read_words(train)]
    began = time.perf_counter()
    LdaModel(bags, topics, dictionary, passes=passes, eval_every=None, random_state=0)
    return {
        "sampling": time.perf_counter() - began,
        "version": version("gensim"),
        "tokens": dictionary.num_pos,
        "topics": topics,
        "sweeps": passes,
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
