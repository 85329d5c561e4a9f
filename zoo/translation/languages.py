"""Find the comments that are surely not in English."""

from collections import defaultdict
from collections.abc import Sequence

from preprocess.cleaning import Cleaner
from zoo.extras import import_extra

ENGLISH = "en"
LEAST_BYTES, LEAST_SURE, SAMPLE_WORDS = 20, 0.9, 100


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
            language, sureness = identifier.classify(sample)
            if language != ENGLISH and sureness >= LEAST_SURE:
                found[language].append(row)
    return dict(found)
