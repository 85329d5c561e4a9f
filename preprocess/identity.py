"""Terms that name an identity, and the texts that mention them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ahocorasick_rs import AhoCorasick

from preprocess.errors import InputError

TERMS = Path(__file__).with_name("identity_terms.txt")
_GAPS = re.compile(r"[\W_]+")
_ASCII_GAPS = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def spaced(text: str) -> str:
    """Leave only folded words, with a space on each side of each."""
    if text.isascii():  # the same result, without the pattern
        return f" {' '.join(text.lower().encode().translate(_ASCII_GAPS).decode().split())} "
    return f" {_GAPS.sub(' ', text.casefold()).strip()} "


def read_terms(path: Path = TERMS) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8; save it so, with a term on each line") from None
    if not (terms := list(dict.fromkeys(filter(None, (spaced(line).strip() for line in lines))))):
        raise InputError(f"{path}: has no terms; write one on each line")
    return terms


def mentions(texts: Sequence[str], terms: Sequence[str]) -> dict[str, np.ndarray]:
    """Mark the texts that hold each term as whole words, but not within a longer term."""
    matcher = AhoCorasick([f" {term} " for term in terms])
    found = np.zeros((len(terms), len(texts)), bool)
    for row, text in enumerate(texts):
        matches, reached = matcher.find_matches_as_indexes(spaced(text), overlapping=True), 0
        for term, _, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            found[term, row] |= end > reached
            reached = max(reached, end)
    return dict(zip(terms, found, strict=True))
