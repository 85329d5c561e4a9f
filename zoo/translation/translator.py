"""Translate texts sentence by sentence, remembering each result so that a repeat resumes."""

import os
import sqlite3
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from preprocess.errors import InputError
from preprocess.sentences import sentences
from zoo.extras import import_extra
from zoo.training.progress import progress_bar

LONGEST_PART = 300  # characters; these models drop the end of a longer sentence
BATCH_CHARACTERS, BATCH_PARTS, GPU_SCALE = 3000, 64, 8
PROMPTED = ("t5", "mt5", "umt5")  # told the languages in words; Marian has a model for each pair


class MissingModel(InputError):
    pass


def language_name(code: str) -> str:
    """Return the language's English name, or the code itself if it has none."""
    return import_extra("babel", "translate").Locale("en").languages.get(code, code)


def parts_of(text: str) -> Iterator[tuple[str, str]]:
    """Yield each part to translate, with the space that follows it."""
    for sentence in sentences(text):
        *firsts, last = textwrap.wrap(" ".join(sentence.split()), LONGEST_PART) or [""]
        yield from ((part, " ") for part in firsts)
        yield last, sentence[len(sentence.rstrip()) :]


@lru_cache(maxsize=1)
def load_model(name: str) -> tuple[Any, Any]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    torch, library = (import_extra(module, "translate") for module in ("torch", "transformers"))
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        model = library.AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False)
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise MissingModel(f"cannot load {name}; choose another --model: {reason}") from None
    if model.config.model_type not in ("marian", *PROMPTED):
        raise InputError(f"{name} is a {model.config.model_type} model; give a Marian or a T5 one")
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Translator:
    model: str  # a hub name or a folder, in which {source} and {target} stand for language codes
    memory: Path

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        name = self.model.replace("{source}", source).replace("{target}", target)
        split, job = [list(parts_of(text)) for text in texts], f"{name} {source} {target}"
        with closing(sqlite3.connect(self.memory)) as memory:
            memory.execute("CREATE TABLE IF NOT EXISTS parts (job, original, translated)")
            query = "SELECT original, translated FROM parts WHERE job = ?"
            known = dict(memory.execute(query, [job]))
            wanted = {part for parts in split for part, _ in parts if any(map(str.isalpha, part))}
            for done in generate(name, source, target, wanted - known.keys()):
                known |= done
                with memory:
                    rows = [(job, *pair) for pair in done.items()]
                    memory.executemany("INSERT INTO parts VALUES (?, ?, ?)", rows)
        return ["".join((known.get(part) or part) + gap for part, gap in own) for own in split]


def generate(name: str, source: str, target: str, parts: set[str]) -> Iterator[dict[str, str]]:
    """Yield the translations of one batch of like length after another."""
    if not parts:
        return
    tokenizer, model = load_model(name)
    prompt = f"translate {language_name(source)} to {language_name(target)}: "
    prompt *= model.config.model_type in PROMPTED
    waiting = sorted(parts, key=lambda part: (len(part), part))
    scale = GPU_SCALE if model.device.type == "cuda" else 1
    with progress_bar(f"{source} to {target}", " sentences") as bar:
        bar.total = len(waiting)
        while waiting:
            size = scale * min(BATCH_PARTS, BATCH_CHARACTERS // len(waiting[-1]))
            batch = waiting[-size:]
            del waiting[-size:]
            inputs = tokenizer(
                [prompt + part for part in batch],
                padding=True,
                truncation=True,
                return_tensors="pt",
            ).to(model.device)
            # Greedy: a paraphrase gains little from beams. The limit ends a model that loops.
            most = min(500, 2 * inputs.input_ids.shape[1])
            made = model.generate(**inputs, num_beams=1, do_sample=False, max_new_tokens=most)
            decoded = tokenizer.batch_decode(made, skip_special_tokens=True)
            yield dict(zip(batch, map(str.strip, decoded), strict=True))
            bar.update(len(batch))
