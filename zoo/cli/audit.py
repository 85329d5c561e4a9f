"""`zoo audit`"""

import argparse
from pathlib import Path
from typing import Any

from preprocess.errors import InputError
from preprocess.options import MULTI_LABEL, names
from zoo.cli.sample import add_sample_arguments, print_result, read_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_sample_arguments(parser, "only the probe runs")
    add("--label", help="the label to audit (default: the first)")
    add("--terms", type=Path, metavar="FILE", help="identity terms, one a line (default: built in)")
    add("--identity-columns", type=names, metavar="A,B", help="mark identities, in place of terms")
    add("--by", metavar="C", help="also audit the rows of each value of this column apart")


def run(args: argparse.Namespace) -> None:
    from preprocess.identity import TERMS, mentions, read_terms
    from preprocess.label_map import label_named
    from zoo.decisions import Decisions
    from zoo.evaluation import bias
    from zoo.loading import load

    model = load(args.folder)
    if not model.task.has_classes:
        raise InputError("a regression run has no false positives to audit")
    label = label_named(args.label or model.labels[0], model.labels)
    column, terms = model.labels.index(label), read_terms(args.terms or TERMS)
    threshold = (model.decisions or Decisions.plain(model.task)).rules[label].threshold
    result: dict[str, Any] = {"label": label, "threshold": threshold}
    tables, about = {}, f"{label}, flagged from {threshold:.3f}"
    if sample := read_sample(args, model, "identity_columns", "by"):
        if args.identity_columns:
            shares = sample.columns(args.identity_columns, MULTI_LABEL, "--identity-columns")
            groups = dict(zip(args.identity_columns, shares.T >= 0.5, strict=True))
        else:
            groups = mentions(sample.rows.texts, terms)
        truth, scores = sample.targets[:, column], sample.scores[:, column]
        result["subgroups"] = bias.audit(groups, truth, scores, threshold)
        tables[f"Rows that mention an identity: {about}"] = bias.audit_table(result["subgroups"])
        result["false_positive_gap"] = bias.widest_gap(result["subgroups"])
        gaps = {"all": result["false_positive_gap"]}
        for value, rows in (sample.slices(args.by) if args.by else {}).items():
            inside = {name: group[rows] for name, group in groups.items()}
            own = bias.audit(inside, truth[rows], scores[rows], threshold)
            gap = gaps[f"{args.by}: {value}"] = bias.widest_gap(own)
            result.setdefault("by", {})[value] = {"subgroups": own, "false_positive_gap": gap}
        tables["Gaps between the identities' false-positive rates"] = bias.gap_table(gaps)
    result["probe"] = bias.probe(model, column, terms, threshold)
    tables[f"Each term in harmless sentences: {about}"] = bias.probe_table(result["probe"])
    print_result(args, result, tables)
