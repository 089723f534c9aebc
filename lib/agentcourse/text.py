"""What code can tell about prose without a model: its sentences, terms, figures and names."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does each for from had has have he her here him his how i if in into is it its just like many may me more most
    much my no nor not of on once one only or other our out over own s same she should so some such t than that the
    their them then there these they this those through to too uh um under until up us very was we were what when
    where which while who whom whose why will with would yes you your""".split()  # noqa: SIM905
)
NUMBER_WORDS = {
    **dict(zip("two three four five six seven eight nine ten eleven twelve".split(), range(2, 13), strict=True)),  # noqa: SIM905
    **dict(zip("thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(), range(13, 20), strict=True)),  # noqa: SIM905
    **dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True)),  # noqa: SIM905
    **{"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "dozen": 12},
    **{"doubled": "twice", "twice": "twice", "tripled": "thrice", "halved": "half", "half": "half"},
}
LONGEST_SENTENCE = 400  # speech-to-text can run for pages without a full stop
_BREAK = re.compile(
    r"""(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|vs|No|eg|ie))(?<!e\.g)(?<!i\.e)(?<!^\d)(?<![.!?])"""
    r"""[.!?]++["”’)*]*+(?:\[\^?\d+\])*+"""  # a footnote's mark may follow the stop
    r"""(?=\s++(?:[^a-z\s]|[a-z]++[\d_(]))"""  # a sentence may begin with a name such as bzip2 or str()
    r"""|[。！？]|\n(?=[^\S\n]*+(?:\n|[-*#|>•] |\#|\d+[.)] ))|^\#+ .*""",
    re.MULTILINE,
)
_stemmers = threading.local()  # a stemmer keeps state while it works


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, so that a quote is always a slice of its source."""
    start = 0
    for end in (*(match.end() for match in _BREAK.finditer(text)), len(text)):
        while start < end:
            if text[start].isspace():
                start += 1
                continue
            stop = end
            if end - start > LONGEST_SENTENCE:
                space = text.rfind(" ", start + 1, start + LONGEST_SENTENCE)
                stop = space if space > 0 else start + LONGEST_SENTENCE
            yield start, start + len(text[start:stop].rstrip())
            start = stop


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def leans_back(sentence: str) -> bool:
    """Whether a sentence needs the one before it: "It resolved 141", "Since then…"."""
    openers = "this|that|these|those|since then|but|so|instead|for example|for instance"
    return bool(re.match(rf"(?i)((\S+ ){{0,5}}?(it|they)|{openers})\b", sentence))


def one_line(text: str) -> str:
    return " ".join(text.split())


def keywords(text: str) -> list[str]:
    """The words that carry meaning, in order and once each."""
    return list(dict.fromkeys(word for word in re.findall(r"[^\W_]+", text.lower()) if word not in STOP_WORDS))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        import snowballstemmer  # slow to import, and most agents never need it

        _stemmers.english = snowballstemmer.stemmer("english")
    return str(_stemmers.english.stemWord(word.lower()))


@lru_cache(maxsize=50_000)
def terms(text: str) -> frozenset[str]:
    return frozenset(map(stem, keywords(text)))


def overlap(wanted: str, text: str) -> float:
    """The share of `wanted`'s terms that `text` has."""
    needed = terms(wanted)
    return len(needed & terms(text)) / len(needed) if needed else 0.0


def figures(text: str) -> set[str]:
    """Every quantity, spelt one way: "1,200" gives 1200, "forty-seven" gives 47, and "5 percent" gives 5%."""
    text = re.sub(r"^\s*\d+[.)] ", "", text.lower(), flags=re.MULTILINE)  # list numbers claim nothing
    text = re.sub(r"\b([a-z]+ty)[- ](one|two|three|four|five|six|seven|eight|nine)\b", _compound, text)
    text = re.sub(r"[a-z]+", lambda word: str(NUMBER_WORDS.get(word[0], word[0])), text)
    found = re.findall(r"(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?|twice|thrice|half)( ?%| per ?cent\b)?", text)
    return {digits.replace(",", "").removesuffix(".0") + "%" * bool(percent) for digits, percent in found}


def numerals(text: str) -> set[str]:
    """The figures that are written in digits."""
    return figures(re.sub(r"\b(?!per ?cent|cent\b)[^\W\d]+\b", " ", text))


def links_in(text: str) -> list[str]:
    links = re.findall(r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))+", text)
    return list(dict.fromkeys(link.rstrip(".,;:") for link in links))


def _compound(match: re.Match[str]) -> str:
    tens, units = NUMBER_WORDS.get(match[1]), NUMBER_WORDS.get(match[2], 1)
    return str(tens + units) if isinstance(tens, int) and isinstance(units, int) else match[0]


def names(text: str) -> list[str]:
    """Capitalised words. A sentence's first word counts too: missing a name is worse than doubting a word."""
    words = re.findall(r"[^\W\d_][^\W_]*", text)
    return list(dict.fromkeys(word for word in words if word != word.lower() and word.lower() not in STOP_WORDS))


def as_spelt(text: str, source: str) -> str:
    """A model likes to put a short name in capitals: "UV", where its source has only "uv"."""
    known = set(re.findall(r"\w+", source))
    shouted = {word.upper(): word for word in known - STOP_WORDS if word.islower() and word.upper() not in known}
    return re.sub(r"\b[A-Z]{2,}\b", lambda word: shouted.get(word[0], word[0]), text)


def unsupported(claim: str, evidence: str) -> list[str]:
    """The figures, names and web addresses in a claim that the evidence does not have."""
    known = terms(evidence)
    strangers = [name for name in names(claim) if stem(name) not in known and name.lower() not in NUMBER_WORDS]
    addresses = [each for each in re.findall(r"\b[\w-]{2,}(?:\.[a-z]{2,})+\b", claim) if each not in evidence]
    return sorted(figures(claim) - figures(evidence)) + strangers + addresses


def brought_in(sentence: str, evidence: str) -> list[str]:
    """What is `unsupported` in a sentence, apart from its first word, which has a capital anyway."""
    return unsupported(sentence.partition(" ")[2], evidence)
