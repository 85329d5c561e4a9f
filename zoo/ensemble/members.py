"""What can join an ensemble: a finished run, or a teammate's files of scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from preprocess.errors import InputError
from preprocess.files import digest, hashed
from preprocess.schema import Schema
from zoo.ensemble.score_files import guess_schema, read_scores
from zoo.folder import MANIFEST, MEMBERS, RunFolder
from zoo.scored import Scored


@dataclass(frozen=True)
class Member:
    name: str
    schema: Schema
    scored: Scored
    key: str  # a hash of its content
    # The folders that it needs in order to score new text, by key. With none, it cannot.
    sources: dict[str, RunFolder] = field(default_factory=dict)
    is_run: bool = False
    hard_labels: bool = False

    @classmethod
    def of_run(
        cls, folder: RunFolder, name: str = "", inner: dict[str, RunFolder] | None = None
    ) -> Self:
        """`inner` says where an ensemble's own members are, if they are not inside it."""
        metrics, manifest = folder.verified_metrics(), folder.read_json(MANIFEST)
        key = hashed(metrics["checksums"])
        if inner is None:
            inner = {path.name: RunFolder(path) for path in (folder.path / MEMBERS).glob("[!.]*")}
        needed = [member["key"] for member in metrics.get("members", ()) if member["kept"]]
        for missing in {*filter(None, needed)} - inner.keys():
            raise folder.damaged(f"{MEMBERS}/{missing}", "is missing")
        sources = inner | {key: folder} if all(needed) else {}
        schema, scored = Schema.from_dict(manifest["schema"]), folder.read_scored(metrics)
        return cls(
            name or str(folder.path), schema, scored, key, sources, True, manifest["hard_labels"]
        )

    @classmethod
    def of_files(cls, name: str, schema: Schema, test: Path, train: Path | None = None) -> Self:
        scored = Scored(read_scores(train, schema) if train else None, read_scores(test, schema))
        return cls(name, schema, scored, hashed([p and digest(p) for p in (test, train)]))


def score_files(source: str) -> list[Path]:
    """Return a teammate's submission and, if there is one, the out-of-fold file. A run has none."""
    path = Path(source)
    if path.is_dir():
        plain = not (path / MANIFEST).exists() and (path / "submission.csv").exists()
        return [f for f in (path / "submission.csv", path / "oof.csv") if plain and f.exists()]
    if not path.exists() and "," in source:
        return [Path(name) for name in source.split(",", 1)]
    return [path] if path.exists() else []


def expanded(sources: Sequence[str], out: Path | None) -> Iterator[str]:
    """A folder of runs stands for them all. `runs/*` may take in the ensemble itself; drop it."""
    for source in sources:
        path = Path(source)
        holds = [] if (path / MANIFEST).exists() else sorted(path.glob(f"[!.]*/{MANIFEST}"))
        for found in [str(manifest.parent) for manifest in holds] or [source]:
            if not out or Path(found).resolve() != out.resolve():
                yield found


def read_members(sources: Sequence[str], out: Path | None) -> list[Member]:
    names = list(expanded(sources, out))
    files = {name: found for name in names if (found := score_files(name))}
    runs = {name: Member.of_run(RunFolder(Path(name))) for name in names if name not in files}
    if len(names) < 2:
        raise InputError("an ensemble needs at least two members, apart from --out")
    schema = next(iter(runs.values())).schema if runs else guess_schema(files[names[0]][0])
    members = [runs.get(name) or Member.of_files(name, schema, *files[name]) for name in names]
    first: dict[str, int] = {}
    for place, member in enumerate(members):
        if (earlier := first.setdefault(member.key, place)) != place:
            raise InputError(
                f"{members[earlier].name} and {member.name} are the same; give it once, and use "
                "--weights to make it count for more"
            )
    return members
