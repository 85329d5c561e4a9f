"""A run folder: where each part lies, how it is written whole, and how it is read back."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from preprocess.errors import InputError
from preprocess.files import PARTIAL_PREFIX, atomic, digest
from zoo.decisions import Decisions
from zoo.learners.base import Learner, Weights
from zoo.scored import Scored
from zoo.tasks import Task

FORMAT_VERSION = 1
MANIFEST, METRICS, CHECKSUMS, SCORED = "run.json", "metrics.json", "checksums.json", "rows.npz"
DECISIONS = "decisions.json"
SHARED, COMBINER, MEMBERS, LOCK = "shared", "combiner", "members", ".lock"


def fold_file(kind: str, epoch: int | None) -> str:
    """Name a fold's final "weights" or "scores", or those after an epoch."""
    return f"{kind}.npz" if epoch is None else f"{kind}-epoch-{epoch}.npz"


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n")


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): digest(path) for path in files}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def damaged(self, name: str, problem: str) -> InputError:
        return InputError(
            f"{self.path}: the run folder is damaged: {name} {problem}; "
            "copy the run again, or train it again into another --out"
        )

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            value = json.loads((self.path / name).read_bytes())
        except FileNotFoundError:
            raise self.damaged(name, "is missing") from None
        except ValueError:
            raise self.damaged(name, "is not JSON") from None
        if not isinstance(value, dict):
            raise self.damaged(name, "is not a JSON object")
        if name in (MANIFEST, METRICS):
            self.check_format(name, value.get("format_version"))
        return value

    def check_format(self, name: str, version: Any) -> None:
        if not isinstance(version, int):
            raise self.damaged(name, "has no format version")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: the run folder has a newer format ({version}) than this version "
                f"of toxic-zoo reads ({FORMAT_VERSION}); upgrade toxic-zoo"
            )

    def read_arrays(self, name: str) -> Weights:
        with np.load(self.path / name) as arrays:
            return dict(arrays)

    def finished_folds(self) -> dict[int, dict[str, Any]]:
        """Return each one's timings, figures and learning curve."""
        folds = sorted(int(path.name) for path in self.path.glob("folds/[0-9]*"))
        return {fold: self.read_json(f"folds/{fold}/fold.json") for fold in folds}

    def read_scored(self, metrics: dict[str, Any]) -> Scored:
        self.verify({SCORED: metrics["checksums"][SCORED]})
        return Scored.from_arrays(self.read_arrays(SCORED))

    def read_decisions(self, task: Task) -> Decisions | None:
        if not self.has(DECISIONS):
            return None
        saved = self.read_json(DECISIONS)
        try:
            return Decisions.from_dict(task, saved)
        except (KeyError, TypeError, ValueError):
            raise self.damaged(DECISIONS, "lacks a rule, or a number in one") from None

    def write_text(self, name: str, text: str) -> None:
        with atomic(self.path / name) as partial:
            partial.write_text(text, encoding="utf-8")

    def write_json(self, name: str, value: dict[str, Any]) -> None:
        with atomic(self.path / name) as partial:
            write_json(partial, {"format_version": FORMAT_VERSION, **value})

    @contextmanager
    def sealed(self, name: str) -> Iterator[Path]:
        """Yield an empty folder, which appears as `name`, with checksums, once it is filled."""
        with atomic(self.path / name) as partial:
            partial.mkdir()
            yield partial
            write_json(partial / CHECKSUMS, checksums(partial))

    def copy_files(self, names: list[str], target: Path) -> None:
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, target / name)

    def save_shared(self, learner: Learner) -> None:
        with self.sealed(SHARED) as partial:
            learner.save(partial)

    def verify(self, expected: dict[str, str], prefix: str = "") -> None:
        for name, checksum in expected.items():
            if Path(name).anchor or ".." in Path(name).parts:  # ensembles copy files by these names
                raise self.damaged(name, "is listed, but lies outside it")
            if not (self.path / prefix / name).is_file():
                raise self.damaged(prefix + name, "is missing")
            if digest(self.path / prefix / name) != checksum:
                raise self.damaged(prefix + name, "has changed since it was written")

    def verify_sealed(self, name: str) -> None:
        self.verify(self.read_json(f"{name}/{CHECKSUMS}"), f"{name}/")

    def model_checksums(self, parts: list[str]) -> dict[str, str]:
        """Return the checksums of every file that scores depend on."""
        found = {MANIFEST: digest(self.path / MANIFEST)}
        for part in parts:
            sealed = self.read_json(f"{part}/{CHECKSUMS}")
            found |= {f"{part}/{name}": checksum for name, checksum in sealed.items()}
        return found

    def verified_metrics(self) -> dict[str, Any]:
        metrics = self.metrics()
        self.verify(metrics["checksums"])
        return metrics

    def metrics(self) -> dict[str, Any]:
        if not self.has(METRICS):
            if self.has(MANIFEST):
                raise InputError(
                    f"{self.path}: the run is not finished, or is damaged: {METRICS} is missing; "
                    "repeat the command that made it"
                )
            problem = "is not a run folder" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path}: {problem}; give the --out folder of `zoo run`")
        metrics = self.read_json(METRICS)
        expected = metrics.get("checksums")
        if not isinstance(expected, dict) or not {MANIFEST, SCORED} <= expected.keys():
            raise self.damaged(METRICS, "has no checksums")
        self.read_json(MANIFEST)
        return metrics

    def refuse_other_contents(self, identity: dict[str, Any]) -> None:
        """Let a run proceed only in an empty folder, or in its own."""
        if self.has(MANIFEST):
            if differences := differing(identity, self.read_json(MANIFEST)):
                raise InputError(
                    f"{self.path}: holds a different run (it differs in {', '.join(differences)}); "
                    "choose another --out, or delete that folder"
                )
        elif self.has(METRICS) and (self.has("folds") or self.has(COMBINER)):
            raise self.damaged(MANIFEST, "is missing")
        elif self.path.is_file() or any(map(is_content, self.path.glob("*"))):
            raise InputError(f"{self.path}: exists and is not a run folder; choose another --out")

    def claim(self, name: str, identity: dict[str, Any], command: str) -> None:
        """Take an empty folder for a command that makes several runs, or return to its own."""
        if self.has(name):
            if differences := differing(identity, self.read_json(name)):
                raise InputError(
                    f"{self.path}: holds runs of other data or options (it differs in "
                    f"{', '.join(differences)}); choose another --out, or delete that folder"
                )
        elif any(map(is_content, self.path.glob("*"))):
            raise InputError(f"{self.path}: was not made by {command}; choose another --out")
        else:
            self.write_json(name, identity)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for one process. The system lets go of it if that process dies."""
        created = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / LOCK).acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"{self.path}: a run is in progress there; wait for it, or choose another --out"
            ) from None
        try:
            with held:
                for parent in (self.path, self.path / "folds", self.path / MEMBERS):
                    for leftover in parent.glob(f"{PARTIAL_PREFIX}*"):
                        shutil.rmtree(leftover)
                yield
        finally:
            if created and not any(map(is_content, self.path.glob("*"))):
                with suppress(OSError):
                    (self.path / LOCK).unlink(missing_ok=True)
                    self.path.rmdir()


def is_content(path: Path) -> bool:
    return path.name != LOCK and not path.name.startswith(PARTIAL_PREFIX)


def differing(ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
    """Name our keys, at any depth, whose values are not theirs."""
    names = []
    for key, value in ours.items():
        if isinstance(value, dict) and isinstance(theirs.get(key), dict):
            names += differing(value, theirs[key])
        elif value != theirs.get(key):
            names.append(key)
    return names[:6]
