import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import confusion_matrix, precision_score, roc_auc_score

import zoo

MARKUP = "<script>alert(1)</script> \x1b[31m"


@pytest.fixture
def figures(zoo_cli, capsys):
    def figures(*arguments):
        capsys.readouterr()
        return json.loads(zoo_cli(*arguments, "--json").out)

    return figures


def test_truth_is_joined_by_id_and_unknown_rows_are_counted(trained, figures, zoo_cli, tmp_path):
    later, texts, truth = trained.later, tmp_path / "texts.csv", tmp_path / "truth.csv"
    later[["id", "text"]].to_csv(texts, index=False)
    labels = later.drop(columns="text")
    labels.loc[:99, ["insult", "threat"]] = -1
    labels[::-1].to_csv(truth, index=False)
    result = figures("evaluate", trained.run, "--input", texts, "--truth", truth)
    expected = roc_auc_score(
        later.insult[100:], zoo.load(trained.run).predict(later.text[100:]).insult
    )
    assert (result["rows"], result["skipped_rows"]) == (300, 100)
    assert result["labels"]["insult"]["roc_auc"] == pytest.approx(expected)
    low, high = result["intervals"]["labels"]["insult"]["roc_auc"]
    assert low < expected < high < low + 0.15
    assert "--truth" in zoo_cli("evaluate", trained.run, "--input", texts, status=2).err


def test_another_files_labels_can_be_mapped(trained, figures, zoo_cli, tmp_path):
    later, other = trained.later, tmp_path / "other.csv"
    verdicts = np.where(later.insult, np.where(later.index % 2, "Rude", "vile"), "fine")
    pd.DataFrame({"body": later.text, "verdict": verdicts, "risk": later.threat}).to_csv(other)
    command = ("evaluate", trained.run, "--input", other, "--text-column", "body")
    mapped = figures(*command, "--map", "verdict:rude,vile=insult", "--map", "risk=Threat")
    assert mapped == figures("evaluate", trained.run, "--input", trained.file)
    for wrong, problem in (
        ("verdict:rud=insult", "'rude'"),
        ("rsk=threat", "check --map"),
        ("risk=x", "no label"),
    ):
        assert problem in zoo_cli(*command, "--map", wrong, status=2).err


def test_classes_get_a_confusion_matrix(trained, figures, zoo_cli, tmp_path):
    rows = trained.later.assign(
        label=np.array(["a", "b", "c", "c"])[trained.later.insult + 2 * trained.later.threat]
    )
    rows[["text", "label"]].to_csv(tmp_path / "rows.csv", index=False)
    zoo_cli("run", "--model", "tfidf_lr", "--train", tmp_path / "rows.csv", "--out", tmp_path / "r")
    guesses = pd.read_csv(tmp_path / "r/oof.csv", index_col=0).idxmax(axis=1)
    result = figures("evaluate", tmp_path / "r")
    assert result["confusion"] == confusion_matrix(rows.label, guesses).tolist()
    assert result["overall"]["accuracy"] == pytest.approx((rows.label == guesses).mean())
    assert "Confusion" in zoo_cli("evaluate", tmp_path / "r").out


def test_severity_against_pairs_and_amounts(trained, figures, tmp_path):
    pairs = [("the page", "you fool")] * 3 + [("you fool", "the page"), ("hurt it", "you fool")]
    pd.DataFrame(pairs, columns=["less_toxic", "more_toxic"]).to_csv(tmp_path / "pairs.csv")
    command = ("evaluate", trained.run, "--pairs", tmp_path / "pairs.csv", "--severity")
    assert figures(*command, "insult=1")["severity"] == {
        "pairs": 5,
        "agreement": 0.8,
        "best_possible": 0.8,
    }
    assert figures(*command, "insult=1,threat=9")["severity"]["agreement"] == 0.6

    rows = trained.later.assign(amount=trained.later.insult - 1.5 + 3 * trained.later.threat)
    rows[["text", "amount"]].to_csv(tmp_path / "amounts.csv")
    options = ("--input", tmp_path / "amounts.csv", "--severity-column", "amount")
    expected = spearmanr(rows.amount, zoo.load(trained.run).scores(rows.text).sum(1)).statistic
    assert figures("evaluate", trained.run, *options)["severity"]["spearman"] == pytest.approx(
        expected
    )


def test_a_chosen_precision_is_saved_and_used(trained, run_copy, figures, zoo_cli, tmp_path):
    before = zoo.load(run_copy).decisions.rules
    assert before["threat"].goal == "best F1"
    goal = ("threshold", run_copy, "--precision", 0.8, "--labels", "insult")
    saved = figures(*goal, "--input", trained.file)
    assert zoo.load(run_copy).decisions.rules["threat"] == before["threat"]

    files = ("--input", trained.file, "--output", tmp_path / "out.csv")
    zoo_cli("predict", run_copy, *files, "--decisions", "--severity", "insult=2,threat=0.5")
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written.insult_flag) == list(written.insult >= saved["insult"]["threshold"])
    assert (
        0.8
        <= precision_score(trained.later.insult, written.insult_flag)
        == saved["insult"]["precision"]
    )
    assert written.severity.to_numpy() == pytest.approx(
        2 * written.insult + written.threat / 2, abs=1e-6
    )
    calibrated = zoo.load(run_copy).predict(trained.later.text, calibrated=True).insult
    assert calibrated.mean() == pytest.approx(trained.later.insult.mean(), abs=0.003)

    with pytest.raises(zoo.InputError, match="do not hold"):
        zoo.load(run_copy, priors="0.1,0.1").predict(["x"], decisions=True)
    assert "as in 0.9" in zoo_cli("threshold", run_copy, "--precision", 90, status=2).err
    (run_copy / "decisions.json").write_text('{"labels": {"insult": {}}}')
    assert "damaged" in zoo_cli("predict", run_copy, "--text", "x", status=2).err


def test_a_goal_out_of_reach_changes_nothing(trained, run_copy, zoo_cli, tmp_path):
    saved = (run_copy / "decisions.json").read_bytes()
    trained.later.assign(insult=1 - trained.later.insult).to_csv(tmp_path / "t.csv", index=False)
    command = ("threshold", run_copy, "--input", tmp_path / "t.csv", "--precision", 0.9)
    assert "lower the goal" in zoo_cli(*command, "--labels", "insult", status=2).err
    assert (run_copy / "decisions.json").read_bytes() == saved


def test_the_audit_finds_the_planted_bias(trained, figures, tmp_path):
    rows = trained.later.assign(
        irish=trained.later.index % 4 == 0, french=trained.later.index % 4 == 1
    )
    rows["text"] += np.select([rows.irish, rows.french], [" Irish", " French"], "")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    command = ("audit", trained.run, "--input", tmp_path / "rows.csv")
    result = figures(*command)
    assert result == figures(*command, "--identity-columns", "irish,french")
    assert next(iter(result["probe"])) == next(iter(result["subgroups"])) == "irish"
    rates = [own["false_positive_rate"] for own in result["subgroups"].values()]
    assert rates[0] > rates[1] + 0.3
    gap = {"gap": rates[0] - rates[1], "highest": "irish", "lowest": "french"}
    assert result["false_positive_gap"] == gap
    by_value = figures(*command, "--by", "irish")["by"]
    assert by_value["True"]["subgroups"].keys() == {"irish"}
    assert by_value["False"]["subgroups"]["french"]["false_positive_rate"] == rates[1]


def test_explain_points_at_the_words_in_the_original_text(trained, figures, zoo_cli):
    text = "😀 The  PAGE, you IDIOT!\nI hurt a map, idiot"
    words = figures("explain", trained.run, "--text", text)["words"]
    for label, expected in (("insult", ["IDIOT", "idiot"]), ("threat", ["hurt"])):
        top = max(words, key=lambda word: word["effects"][label])
        assert [text[start:end] for start, end in top["spans"]] == expected
    assert figures("explain", trained.run, "--text", "")["words"] == []
    assert "in parts" in zoo_cli("explain", trained.run, "--text", "a " * 10_001, status=2).err


def test_comments_stay_text_in_pages_and_terminals(trained, zoo_cli, tmp_path):
    page, rows = tmp_path / "page.html", trained.later[:12].copy()
    rows["text"] += MARKUP
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for command in (
        ("evaluate", trained.run, "--input", tmp_path / "rows.csv", "--errors", page),
        ("explain", trained.run, "--text", MARKUP, "--html", page),
    ):
        shown = zoo_cli(*command).out + page.read_text()
        assert "alert(1)&lt;/script" in shown
        assert "<script" not in page.read_text() and "\x1b" not in shown


def test_the_report_holds_the_audit_in_a_browser(trained, zoo_cli, browser_page, tmp_path):
    other = ("--model", "nb_lr", "--train", trained.train, "--out", tmp_path / "other")
    zoo_cli("run", *other)
    zoo_cli("ensemble", trained.run, tmp_path / "other", "--out", tmp_path / "both")
    for run in (trained.run, tmp_path / "both"):
        browser_page.goto((run / "report.html").as_uri())
        row = browser_page.locator("tr", has_text="irish").locator("td").all_inner_texts()
        assert int(row[1]) + int(row[2]) == 80
        assert browser_page.evaluate("document.images[0].naturalWidth") > 0
