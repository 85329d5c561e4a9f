"""Find the comments that are surely not in English."""

from collections import defaultdict
from collections.abc import Sequence

from preprocess.cleaning import Cleaner
from zoo.extras import import_extra

ENGLISH = "en"
LEAST_BYTES, SAMPLE_WORDS = 20, 100
# Related languages share their probability, so what must be sure is that it is not English.
LEAST_PROBABLE, ODDS_AGAINST_ENGLISH = 0.3, 50


def foreign_rows(texts: Sequence[str]) -> dict[str, list[int]]:
    """Group the foreign rows by language. A doubtful row counts as English, and stays as it is."""
    langid = import_extra("py3langid", "translate").langid
    identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    clean, found = Cleaner("light"), defaultdict(list)
    for row, text in enumerate(texts):
        # Shouting, links and one word said many times all pass for other languages.
        words = dict.fromkeys(clean(text).split()[:SAMPLE_WORDS])
        sample = " ".join(word for word in words if any(map(str.isalpha, word)))
        if len(sample.encode()) >= LEAST_BYTES:
            ranked = identifier.rank(sample)
            language, probability = ranked[0]
            if probability >= max(LEAST_PROBABLE, ODDS_AGAINST_ENGLISH * dict(ranked)[ENGLISH]):
                found[language].append(row)
    return dict(found)
