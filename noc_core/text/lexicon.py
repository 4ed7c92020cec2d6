"""Lists the forms of a corpus, and the term (a word or a connector) that each spells."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from noc_core.arrays import Array
from noc_core.storage.schema import stored_as
from noc_core.text.forms import GIVEN, NEGATION, READINGS, WORD, make_form, role_of
from noc_core.text.spelling import Speller


@stored_as("lexicon")
@dataclass(frozen=True)
class Lexicon:
    forms: list[str]
    terms: Array  # [form]: its word in the vocabulary; the connectors are numbered on from there

    @classmethod
    def of(cls, vocabulary: Sequence[str]) -> "Lexicon":
        """Makes a lexicon in which each word is its own only form."""
        return cls([make_form(WORD | GIVEN, word) for word in vocabulary], np.arange(len(vocabulary)))


def common_forms(counts: Mapping[str, int], speller: Speller, least: int) -> list[dict[str, int]]:
    """Groups the forms by term, and drops the rare terms that are not negations."""
    words: dict[str, dict[str, int]] = defaultdict(dict)
    connectors: dict[str, dict[str, int]] = defaultdict(dict)
    cut_words = {form: count for form, count in counts.items() if READINGS in form}
    for form, count in counts.items():
        if form not in cut_words:
            (words if role_of(form) & WORD else connectors)[speller.key(form)][form] = count
    readings = [speller.choose_reading(form, lambda key: sum(words[key].values())) for form in cut_words]
    for form, count in zip(readings, cut_words.values(), strict=True):
        forms = words[speller.key(form)]
        forms[form] = forms.get(form, 0) + count
    return [forms for forms in words.values() if sum(forms.values()) >= least] + [
        forms
        for forms in connectors.values()
        if sum(forms.values()) >= least or role_of(min(forms)) & NEGATION
    ]


def build_lexicon(
    terms: Sequence[dict[str, int]], speller: Speller
) -> tuple[Lexicon, Counter[str], Counter[str]]:
    """Gives the lexicon, and the counts of its words and connectors by best spelling, commonest first."""
    named: dict[tuple[bool, str], dict[str, int]] = defaultdict(dict)
    for forms in terms:
        spellings: dict[str, int] = defaultdict(int)
        for form, count in forms.items():
            spellings[speller.shown(form)] += count
        named[not role_of(form) & WORD, speller.best_spelling(spellings)] |= forms
    order = sorted(
        (is_connector, -sum(forms.values()), name) for (is_connector, name), forms in named.items()
    )
    spelt = [sorted(named[is_connector, name]) for is_connector, _, name in order]
    numbers = np.repeat(np.arange(len(spelt)), list(map(len, spelt)))
    words = Counter({name: -count for is_connector, count, name in order if not is_connector})
    connectors = Counter({name: -count for is_connector, count, name in order if is_connector})
    return Lexicon(list(chain.from_iterable(spelt)), numbers), words, connectors
