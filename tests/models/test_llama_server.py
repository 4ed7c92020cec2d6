"""`noc name` against llama.cpp's server, with a tiny model of random weights. It tests only the protocol."""

import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import numpy as np
import pytest

pytestmark = pytest.mark.models

WIDTH, KEY = 32, "a-key"
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    import gguf  # late, since the other tests do without it

    path, random = tmp_path_factory.mktemp("llama") / "tiny.gguf", np.random.default_rng(0)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(TOKENS)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, *[kinds.BYTE] * 256])
    layers = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes = {f"blk.0.{layer}": (WIDTH, WIDTH) for layer in layers}
    shapes |= dict.fromkeys(["blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"], (WIDTH,))
    shapes |= dict.fromkeys(["token_embd", "output"], (len(TOKENS), WIDTH))
    for tensor, shape in shapes.items():
        writer.add_tensor(f"{tensor}.weight", random.normal(0, 0.1, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(weights, grammar):
    """The grammar stands in for a model that knows what to say."""
    assert shutil.which("llama-server"), "This test needs llama-server on PATH: see docs/architecture.md."
    log = weights.with_name("log")
    command = [
        "llama-server",
        "-m",
        weights,
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--offline",
        "--threads",
        "1",
    ]
    command += ["--parallel", "1", "--api-key", KEY, "--chat-template", "chatml", "--grammar", grammar]
    with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream) as process:
        try:
            while not (port := ready_port(log)):
                assert process.poll() is None, log.read_text(errors="replace")
                time.sleep(0.05)
            yield "--llm-url", f"http://127.0.0.1:{port}/v1", "--llm-model", "tiny", "--llm-timeout", 600
        finally:
            process.kill()


def ready_port(log):
    if found := re.search(r"http://127\.0\.0\.1:([1-9]\d*)\s", log.read_text(errors="replace")):
        with suppress(OSError):
            connection = HTTPConnection("127.0.0.1", int(found[1]))
            connection.request("GET", "/health")
            return connection.getresponse().status == 200 and int(found[1])
    return None


def test_names_come_and_a_wrong_key_is_explained(noc, weights, shop_run, shop_corpus, tmp_path, monkeypatch):
    with llama_server(weights, 'root ::= "Café " [a-z]{8}') as options:
        command = "name", shop_run, "--corpus", shop_corpus, *options, "-o", tmp_path / "named.noc"
        monkeypatch.setenv("NOC_LLM_API_KEY", "another")
        assert "401 (Invalid API Key). Put its key in" in noc(*command, exit_code=1).stderr
        monkeypatch.setenv("NOC_LLM_API_KEY", KEY)
        assert "Named 3 topic(s)." in noc(*command).stderr
    _, *topics = noc("topics", tmp_path / "named.noc", "--json")["topics"]
    assert all(re.match(r"Café [a-z]{8}", topic["label"]) for topic in topics)


def test_a_model_that_never_ends_is_cut_off(noc, weights, shop_run, tmp_path, monkeypatch):
    monkeypatch.setenv("NOC_LLM_API_KEY", KEY)
    monkeypatch.setattr("noc_core.naming.server.MOST_TOKENS", 20)
    with llama_server(weights, "root ::= [a-z]{50}") as options:
        said = noc("name", shop_run, *options, "-o", tmp_path / "named.noc").stderr
    assert said.count("it was cut off") == 3
    assert noc("topics", tmp_path / "named.noc", "--json") == noc("topics", shop_run, "--json")
