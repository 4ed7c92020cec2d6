"""A child process that is shown an older processor writes the same bytes."""

import json
import os
import subprocess
import sys

import pytest
from everyday import reviews
from planted import noise_documents, planted_documents, write_documents

from noc_core.model.kinds import MODEL_KINDS

_AVX512 = "X86_V4 AVX512_ICL AVX512_SPR AVX512F AVX512_SKX"  # by NumPy's newer names, and its older ones
MASKS = {
    "avx2": {"NPY_DISABLE_CPU_FEATURES": _AVX512, "OPENBLAS_CORETYPE": "Sandybridge"},
    "sse4": {
        "NPY_DISABLE_CPU_FEATURES": f"{_AVX512} X86_V3 AVX2 FMA3",
        "OPENBLAS_CORETYPE": "Nehalem",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA,-FMA4,-AVX512F",
    },
}
PROBE = """
import hashlib, math, numpy as np
x = np.random.default_rng(0).random(100_000)
print(hashlib.sha256(np.concatenate([np.log(x), np.exp(x), [math.exp(each) for each in x]])).hexdigest())
"""
# NumPy comes first, as in a user's own program.
COMMANDS = """
import json, sys, numpy
from noc_core.cli.main import noc
for command in json.loads(sys.argv[1]):
    noc(command, standalone_mode=False)
"""
GUIDE = """
[[topic]]
name = "Cooking"
words = ["oven", "knife", "frying pan"]

[[topic]]
name = "Phones"
words = ["screen", "charger"]
"""
CORPORA = {
    "planted": lambda: planted_documents(4, 3, 400, length=40),
    "noise": lambda: noise_documents(300, 200, seed=1),
    "reviews": lambda: reviews(300),
}


def python(mask, *arguments, folder=None):
    plain = {name: value for name, value in os.environ.items() if name not in MASKS["sse4"]}
    done = subprocess.run(
        [sys.executable, "-c", *arguments], env=plain | mask, cwd=folder, capture_output=True
    )
    assert not done.returncode, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def masks():
    """Those that hide something here, the oldest processor last."""
    plain = python({}, PROBE)
    hiding = [name for name, mask in MASKS.items() if python(mask, PROBE) != plain]
    return hiding or pytest.skip("this processor has nothing that the masks hide")


def assert_same_files(masks, folder, commands, files):
    written = {}
    for name in ["plain", *masks]:
        (folder / name).mkdir()
        arguments = json.dumps([each.split() for each in commands])
        python(MASKS.get(name, {}), COMMANDS, arguments, folder=folder / name)
        written[name] = {file: (folder / name / file).read_bytes() for file in files}
    assert [
        (name, file) for name in masks for file in files if written[name][file] != written["plain"][file]
    ] == []


@pytest.mark.thorough
def test_the_default_model(masks, tmp_path):
    for name, documents in CORPORA.items():
        write_documents(tmp_path / f"{name}.jsonl", documents())
    commands = [f"train ../{name}.jsonl -o {name} --sweeps 20" for name in CORPORA]
    assert_same_files(masks[-1:], tmp_path, commands, [f"{name}/model.noc" for name in CORPORA])


@pytest.mark.thorough
@pytest.mark.parametrize("corpus", CORPORA)
def test_every_model(masks, corpus, tmp_path):
    write_documents(tmp_path / "corpus.jsonl", CORPORA[corpus]())
    commands = [
        f"train ../corpus.jsonl -o {model} --model {model} --topics 8 --sweeps 11" for model in MODEL_KINDS
    ]
    tried = masks if corpus == "reviews" else masks[-1:]
    assert_same_files(tried, tmp_path, commands, [f"{model}/model.noc" for model in MODEL_KINDS])


@pytest.mark.thorough
def test_guides_edits_retrains_and_tags(masks, tmp_path):
    write_documents(tmp_path / "reviews.jsonl", reviews(300))
    write_documents(tmp_path / "old.jsonl", planted_documents(4, 3, 400))
    write_documents(tmp_path / "new.jsonl", planted_documents(5, 3, 500, seed=1))
    (tmp_path / "guide.toml").write_text(GUIDE)
    commands = [
        "train ../reviews.jsonl -o guided --guide ../guide.toml --sweeps 20",
        "train ../old.jsonl -o run --sweeps 20",
        "edit run --themes 2 -o edited.noc",
        "infer run ../new.jsonl -o tags.jsonl",
        "retrain store ../old.jsonl --sweeps 20",
        "retrain store ../old.jsonl ../new.jsonl --force",
        "edit store --name 1=First -o warm.noc",
    ]
    assert_same_files(masks, tmp_path, commands, ["guided/model.noc", "edited.noc", "tags.jsonl", "warm.noc"])
