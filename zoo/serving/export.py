"""Copy a run into a folder whose networks are ONNX graphs, and check it against the run."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from preprocess.errors import InputError
from preprocess.files import atomic
from zoo.bag import RATES, SCALE, SHIFT, Bag
from zoo.device import backend_name, held_stderr, start_keras
from zoo.extras import require_extra
from zoo.folder import DECISIONS, MANIFEST, MEMBERS, METRICS, SCORED, RunFolder, checksums
from zoo.learners.exported import FOLD, GRAPH
from zoo.learners.neural import NeuralLearner
from zoo.learners.vocabulary import WORDS
from zoo.loading import EXPORT, Loader, load
from zoo.scorer import Scorer

TOLERANCE = 1e-4
ODD_TEXTS = ["", " ", "?", "You IDIOT!!! 😀", "日本語 <b>x</b> http://example.org", "x" * 500]
# What loading an export and scoring with it import.
REQUIREMENTS = (
    "ahocorasick-rs filelock ftfy joblib nltk numpy onnxruntime pandas platformdirs regex scipy "
    "tabulate tqdm xxhash"
)
SPARSE_REQUIREMENTS = "numba scikit-learn threadpoolctl"


@dataclass(frozen=True)
class Check:
    texts: int
    difference: float  # the largest between the run's scores and the export's


def export(run: Path, out: Path) -> Check:
    """`out` appears only if its scores match the run's."""
    require_extra("tf2onnx", "export")
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out}: is not empty; choose another --out")
    loader = Loader(run)
    model = loader.open(RunFolder(run), {})
    parts = {Path(): model} | {Path(MEMBERS, key): one for key, one in loader.opened.items()}
    networks = {place: one for place, one in parts.items() if is_network(one)}
    if not networks:
        raise InputError(f"{run}: has no Keras network, so it needs no TensorFlow; ship it as is")
    if backend_name() != "tensorflow" or start_keras():
        raise InputError("export needs KERAS_BACKEND=tensorflow and CUDA_VISIBLE_DEVICES=-1")
    texts = probes(next(iter(networks.values())))
    expected = model.scores(texts)
    with atomic(out) as partial:
        for place, part in parts.items():
            source, target = RunFolder(run / place), RunFolder(partial / place)
            target.path.mkdir(parents=True)
            if place in networks:
                write_network(networks[place], source, target)
            else:
                source.copy_files([METRICS, *part.metrics["checksums"]], target.path)
        extras = [name for name in (DECISIONS, "report.html") if (run / name).exists()]
        RunFolder(run).copy_files(extras, partial)
        (partial / "requirements.txt").write_text(requirements(list(parts.values())))
        try:
            found = load(partial).scores(texts)
        except Exception as error:  # ONNX Runtime's errors share no class
            raise InputError(
                f"{run}: a layer does not convert to ONNX; serve the run folder itself: {error}"
            ) from None
        check = Check(len(texts), float(np.abs(found - expected).max()))
        if not check.difference <= TOLERANCE * max(1, np.abs(expected).max()):
            raise InputError(
                f"{run}: the export's scores differ from the run's by {check.difference:.2g}, so "
                "nothing was written; serve the run folder itself"
            )
    return check


def is_network(part: Scorer) -> bool:
    if not isinstance(part, Bag) or not isinstance(part.learner, NeuralLearner):
        return False
    if not hasattr(part.learner, "vocabulary"):
        raise InputError("a transformer's tokenizer needs KerasHub; serve the run folder itself")
    if part.learner.settings.mc_dropout:
        raise InputError("a run with mc_dropout cannot be exported; serve the run folder itself")
    return True


def probes(bag: Any) -> list[str]:
    """A run holds no comment, so make texts of its words, from one word to several windows."""
    words, random = bag.learner.vocabulary.words[:5000], np.random.default_rng(0)
    lengths = np.geomspace(1, 3 * bag.learner.settings.max_length, 120).astype(int)
    return ODD_TEXTS + [" ".join(random.choice(words, length)) for length in lengths]


def write_network(bag: Any, source: RunFolder, target: RunFolder) -> None:
    learner, settings = bag.learner, bag.learner.settings
    with held_stderr():
        from zoo.serving.convert import write_onnx

        write_onnx(list(map(learner.network.restored, bag.folds)), target.path / GRAPH)
    (target.path / WORDS).write_text(json.dumps(learner.vocabulary.words))
    description = {
        "preprocess": bag.cleaner.steps,
        "by_character": settings.by_character,
        "with_counts": settings.with_counts,
        "settings": {name: getattr(settings, name) for name in ("max_length", "tta", "priors")},
        "average": bag.average,
        "folds": [
            {FOLD: fold} | {name: weights[name].tolist() for name in (SHIFT, SCALE, RATES)}
            for fold, weights in enumerate(bag.folds)
        ],
    }
    target.write_json(MANIFEST, source.read_json(MANIFEST) | {EXPORT: description})
    source.copy_files([SCORED], target.path)
    target.write_json(METRICS, bag.metrics | {"checksums": checksums(target.path)})


def requirements(parts: list[Scorer]) -> str:
    names = REQUIREMENTS.split()
    if any(isinstance(part, Bag) and not is_network(part) for part in parts):
        names += SPARSE_REQUIREMENTS.split()
    return "".join(f"{name}=={version(name)}\n" for name in sorted(names))
