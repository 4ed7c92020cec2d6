"""A tiny embedder in real ONNX files, and texts whose subjects only it can tell. Imports no product code."""

import numpy as np

SUBJECTS = "pay", "trip", "cook", "ball"
DIALECTS = "xa", "yo", "zu"  # no two share a word, and no corpus has the last
DIMENSIONS, WORDS = 16, 12


def words_of(subject, dialect):
    return [f"{subject}{dialect}{letter}q" for letter in "bcdfghjklmnp"[:WORDS]]


def word_vectors(seed=0):
    random = np.random.default_rng(seed)
    centres = dict(zip(SUBJECTS, 2 * random.normal(size=(len(SUBJECTS), DIMENSIONS)), strict=True))
    vectors = {"[UNK]": random.normal(size=DIMENSIONS) / 10}
    for subject, centre in centres.items():
        # The words in one place of each dialect are synonyms.
        senses = centre + random.normal(size=(WORDS, DIMENSIONS))
        for dialect in DIALECTS:
            vectors |= zip(words_of(subject, dialect), senses, strict=True)
    return vectors


class ToyEncoder:
    """The same embedder as a Python object. It remembers what it was given."""

    def __init__(self, seed=0):
        self.vectors, self.seen = word_vectors(seed), []

    def encode(self, texts):
        self.seen += texts
        unknown = self.vectors["[UNK]"]
        return [np.mean([self.vectors.get(word, unknown) for word in text.split()], axis=0) for text in texts]


def write_embedder(folder, seed=0, more_words=()):
    from onnx import TensorProto, helper, numpy_helper
    from tokenizers import Tokenizer, models, pre_tokenizers

    random = np.random.default_rng(seed)
    vectors = word_vectors(seed) | {word: random.normal(size=DIMENSIONS) for word in more_words}
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(vectors)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.enable_padding(length=64)  # as published files have it
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["text", "token"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["text", "token", DIMENSIONS])],
        [numpy_helper.from_array(np.array(list(vectors.values()), np.float32), "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    (folder / "onnx/model.onnx").write_bytes(model.SerializeToString())
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def requests(count, seed=0, dialects=DIALECTS[:2], subjects=SUBJECTS, length=4):
    random = np.random.default_rng(seed)
    for number in range(count):
        subject, dialect = subjects[number % len(subjects)], random.choice(dialects)
        text = " ".join(random.choice(words_of(subject, dialect), length))
        yield {"id": f"{seed}-{number}", "text": text, "label": subject, "dialect": dialect}
