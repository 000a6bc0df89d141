"""Tell whether a stage direction, in English, says that an action happens."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

import snowballstemmer

from stdetect.screenplay.text import words


class Mention(IntEnum):
    NONE = 0
    HINT = 1  # a cup, smoke in the air, a drink that is poured or refused
    DEED = 2


# Phrases for doing it, and things that go with it. A phrase's words may stand a little apart.
_VOCABULARY = {
    "drinking": (
        "drink, drank, sip, swig, gulp, slurp, chug, guzzle, quaff, swill, drain glass, drain cup, drain mug, "
        "drain bottle, drain it, downs, knock it back, knocks back, tosses back, cup to lips, glass to lips, "
        "bottle to lips, mug to lips, finish coffee, finish tea, finish beer, finish wine, finish glass",
        "cup, mug, glass, bottle, flask, coffee, tea, beer, wine, whiskey, whisky, toast, swallow",
    ),
    "smoking": (
        "smoke, puff, take drag, long drag, drag on cigarette, draw on cigarette, draw on pipe, draw on cigar, "
        "pull on cigarette, suck on pipe, light cigarette, light cigar, light pipe, lit cigarette, lights up, "
        "blow smoke, exhale smoke, cigarette to lips",
        "cigarette, cigar, pipe, ashtray, ash, lighter, tobacco, inhale, exhale",
    ),
}
_WIDEST_GAP = 3  # words within a phrase
_ARTICLES = {"a", "an", "the", "his", "her", "their", "its", "my", "another", "some", "of", "with", "for", "two"}
_DOING = {"take", "took", "has", "have", "finish", "steal", "sneak", "enjoy", "give", "between", "after"}
_DENIALS = {"not", "no", "never", "without", "doesnt", "dont", "didnt", "wont", "cant", "isnt", "hasnt", "refus"}
_ONLY_AS_WRITTEN = {"downs", "glasses"}  # their stems are other words


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return word if word in _ONLY_AS_WRITTEN else snowballstemmer.stemmer("english").stemWord(word)


class Vocabulary:
    def __init__(self, action: str, phrases: Iterable[str] = ()) -> None:
        deeds, hints = _VOCABULARY.get(action, (action, ""))
        self._deeds = _stemmed([*deeds.split(","), *phrases])
        self._hints = _stemmed(hints.split(","))

    def mention(self, sentence: Sequence[str]) -> Mention:
        stems = [_stem(word) for word in sentence]
        places = list(_places(self._deeds, stems))
        if any(_is_done(sentence, stems, place, len(phrase)) for place, phrase in places):
            return Mention.DEED
        return Mention.HINT if places or any(_places(self._hints, stems)) else Mention.NONE


def _stemmed(phrases: Iterable[str]) -> list[list[str]]:
    stemmed = ([_stem(word) for word in words(phrase) if word not in _ARTICLES] for phrase in phrases)
    return [phrase for phrase in stemmed if phrase]


def _places(phrases: list[list[str]], stems: list[str]) -> Iterator[tuple[int, list[str]]]:
    for place, stem in enumerate(stems):
        yield from ((place, phrase) for phrase in phrases if phrase[0] == stem and _follows(phrase[1:], stems, place))


def _follows(rest: list[str], stems: list[str], place: int) -> bool:
    near = range(place + 1, min(place + 2 + _WIDEST_GAP, len(stems)))
    return not rest or any(stems[at] == rest[0] and _follows(rest[1:], stems, at) for at in near)


def _is_done(sentence: Sequence[str], stems: list[str], place: int, length: int) -> bool:
    """True of "she drinks" and "takes a long drink", not of "does not drink", "pours a drink" or "Smoke rises"."""
    if _DENIALS.intersection(stems[max(place - 3, 0) : place]):
        return False
    if length > 1 or sentence[place].endswith("ing"):
        return True
    if place == 0:
        return sentence[0] != stems[0] or len(sentence) == 1
    # The plain form needs a plural subject, so after an article and an adjective it is a noun.
    reach = 2 if sentence[place] == stems[place] else 1
    is_noun = _ARTICLES.intersection(sentence[max(place - reach, 0) : place])
    return not is_noun or bool(_DOING.intersection(stems[max(place - 5, 0) : place]))
