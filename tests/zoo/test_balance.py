"""The rows that keep identity terms from standing for abuse."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoo
from preprocess.identity import _GAPS, spaced
from zoo.training.balance import Balancer


@pytest.fixture(scope="module")
def rows(comments):
    """Only insults say "irish", and harmless rows say "french"."""
    rows = comments(4000, 7)
    rows = rows[(rows.insult + rows.threat == 0) | (rows.index < 300)].copy()
    harmless = (rows.insult + rows.threat) == 0
    rows.loc[rows.index[rows.insult == 1][:40], "text"] += " irish"
    rows.loc[rows.index[rows.insult == 1][:20], "text"] = "page irish"
    rows.loc[rows.index[harmless][:900], "text"] += " French"
    return rows.assign(harmless=harmless)


def test_the_default_lowers_harmless_mentions_and_still_finds_abuse(rows):
    texts, labels = ["page irish", "page french", "map irish idiot"], ["insult", "threat"]
    plain, balanced = (
        zoo.Classifier("tfidf_lr", **own).fit(rows.text, rows[labels]).predict_proba(texts)[:, 0]
        for own in ({"identity_balance": 0}, {})
    )
    assert plain[0] - plain[1] > 0.3
    assert balanced[0] - balanced[1] < (plain[0] - plain[1]) * 0.7
    assert balanced[2] > 0.5


def test_a_fold_learns_nothing_from_the_rows_that_it_is_scored_on(rows):
    usable = np.arange(len(rows)) % 3 > 0
    texts, harmless = rows.text.tolist(), rows.harmless.to_numpy()
    made = list(Balancer(texts, harmless, 1).passages(usable, 0))
    assert made and all(usable[row] and harmless[row] for row, _ in made)
    others = [text if kept else "mexican secret" for text, kept in zip(texts, usable, strict=True)]
    assert list(Balancer(others, harmless ^ ~usable, 1).passages(usable, 0)) == made


def test_a_term_gets_its_share_of_the_overall_odds(rows):
    harmless = rows.harmless.to_numpy()
    made = list(Balancer(rows.text.tolist(), harmless, 0.4).passages(np.ones(len(rows), bool), 0))
    lent, unmentioned = (sum(term in text for _, text in made) for term in ("irish", "sikh"))
    assert unmentioned > 0
    assert (lent - unmentioned) / 40 == pytest.approx(
        0.4 * harmless.sum() / (~harmless).sum(), 0.01
    )


@settings(derandomize=True)
@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_of_spacing_ascii_is_the_same(text):
    assert spaced(text) == f" {_GAPS.sub(' ', text.casefold()).strip()} "
