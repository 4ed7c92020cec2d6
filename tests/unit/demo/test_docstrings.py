from itertools import islice

from noc_core.demo.docstrings import demo_documents
from noc_core.demo.prose import extract_prose

DOCSTRING = """Boil the water in a kettle.

>>> boil(some, water, right, now)
the water is now hot

Parameters
----------
litres : float or list of float
    How much of `water` to pour in.
"""


def test_prose_leaves_out_code_and_types():
    assert extract_prose(DOCSTRING) == ["Boil the water in a kettle.", "How much of … to pour in."]


def test_demo_documents_are_distinct_and_repeatable():
    documents = list(islice(demo_documents(), 100))
    assert len(dict(documents)) == len({text for _, text in documents}) == 100
    assert documents == list(islice(demo_documents(), 100))
