"""Gathers prose from the docstrings of Python and of our dependencies, which every user has."""

import ast
import importlib.util
import re
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from noc_core.demo.prose import extract_prose

# Packages and modules by subject, each with the most words to take from it, so that none drowns the rest.
_STANDARD_LIBRARY = """
    argparse asyncio calendar codecs collections concurrent configparser csv datetime _pydatetime _pydecimal
    _pyio difflib doctest email fractions ftplib gzip html http imaplib importlib inspect ipaddress json
    logging mailbox multiprocessing optparse os pathlib pdb pickle poplib queue random selectors shutil
    smtplib socket socketserver ssl statistics subprocess tarfile tempfile threading tkinter turtle typing
    unittest urllib xml xmlrpc zipfile
"""
_PACKAGES = """
    click hdfs mrjob pymemcache requests rich urllib3
    numpy.lib numpy.linalg numpy.ma numpy.polynomial
    scipy.cluster scipy.fft scipy.integrate scipy.interpolate scipy.linalg scipy.ndimage scipy.optimize
    scipy.signal scipy.sparse scipy.spatial scipy.special scipy.stats
    sklearn.cluster sklearn.datasets sklearn.decomposition sklearn.ensemble sklearn.feature_extraction
    sklearn.gaussian_process sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.neighbors
    sklearn.preprocessing sklearn.tree
"""
_WORDS_PER_SOURCE = 30_000
_FEWEST_WORDS = 25
_MOST_WORDS = 400
_LEFT_OUT = re.compile(r"tests?|testing|examples|conftest|test_.*|_?vendor")
_Definition = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def demo_documents() -> Iterator[tuple[str, str]]:
    """Yields (id, text), the same each time for one set of installed versions."""
    ids: set[str] = set()
    sentences: set[str] = set()
    for source, location in _sources():
        budget = _WORDS_PER_SOURCE
        for name, docstring in _source_docstrings(source, location):
            text = _new_text(extract_prose(docstring), sentences)
            words = len(text.split())
            if words >= _FEWEST_WORDS and name not in ids:
                ids.add(name)
                yield name, text
                budget -= words
                if budget <= 0:
                    break


def _sources() -> Iterator[tuple[str, Path]]:
    for name in _STANDARD_LIBRARY.split():
        yield name, Path(sysconfig.get_path("stdlib"), name)
    for name in _PACKAGES.split():
        # Asking for a dotted name would import its package.
        package, *inner = name.split(".")
        spec = importlib.util.find_spec(package)
        if spec and spec.origin:
            yield name, Path(spec.origin).parent.joinpath(*inner)


def _source_docstrings(source: str, location: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(location.rglob("*.py")) or [location.with_suffix(".py")]:  # a package, or a module
        parts = path.relative_to(location.parent).with_suffix("").parts[1:]
        if any(map(_LEFT_OUT.fullmatch, parts)):
            continue
        with suppress(OSError, SyntaxError):  # modules come and go between versions
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # other people's invalid escapes
                tree = ast.parse(path.read_bytes())
            yield from _docstrings(".".join([source, *parts]).removesuffix(".__init__"), tree)


def _docstrings(name: str, node: ast.Module | _Definition) -> Iterator[tuple[str, str]]:
    if docstring := ast.get_docstring(node):
        yield name, docstring
    for child in node.body:
        if isinstance(child, _Definition):
            yield from _docstrings(f"{name}.{child.name}", child)


def _new_text(paragraphs: list[str], seen: set[str]) -> str:
    """Leaves out sentences met before: pasted parameter descriptions would pass for topics and phrases."""
    kept, words = [], 0
    for paragraph in paragraphs:
        fresh = []
        for sentence in re.split(r"(?<=[.?!]) ", paragraph):
            key = " ".join(re.findall("[a-z]+", sentence.lower())[:8])
            if key not in seen and words < _MOST_WORDS:
                seen.add(key)
                fresh.append(sentence)
                words += len(sentence.split())
        if fresh:
            kept.append(" ".join(fresh))
    return "\n\n".join(kept)
