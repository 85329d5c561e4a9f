"""Cut a text into sentences."""

import re
from itertools import pairwise

_END = re.compile(r"[.!?…][\"'”’)\]]{0,3}\s+|[。！？]+\s*|\n\s*")


def sentences(text: str) -> list[str]:
    """Return parts that add up to the text. Each keeps the space that follows it."""
    lead = len(text) - len(text.lstrip())
    ends = {match.end() for match in _END.finditer(text, lead)}
    return [text[start:end] for start, end in pairwise(sorted({0, *ends, len(text)}))]
