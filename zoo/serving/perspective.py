"""The protocol of the Perspective API's comments:analyze, over a run's labels."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from preprocess.errors import InputError
from preprocess.label_map import label_named
from preprocess.sentences import sentences
from preprocess.tables.table import match_name, shorten
from zoo.serving.batcher import Batcher
from zoo.serving.refusal import Refusal
from zoo.tasks import Task

VERSION = "v1alpha1"
PATH = f"{VERSION}/comments:analyze"
MOST_BYTES = 20_480  # Perspective's own limit
JIGSAW = {
    "TOXICITY": "toxic",
    "SEVERE_TOXICITY": "severe_toxic",
    "PROFANITY": "obscene",
    "THREAT": "threat",
    "INSULT": "insult",
    "IDENTITY_ATTACK": "identity_hate",
}


class Message(BaseModel):
    """As in Google's JSON, a field has two spellings and may be null. Unknown ones are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Comment(Message):
    text: str | None = None


class Parameters(Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = Field(None, allow_inf_nan=False)


class AnalyzeRequest(Message):
    comment: Comment | None = None
    requested_attributes: dict[str, Parameters | None] | None = None
    languages: list[str] | str | None = None
    span_annotations: bool | None = None
    do_not_store: bool | None = Field(None, description="Nothing is ever stored.")
    drop_unsupported_attributes: bool | None = None
    client_token: str | None = None


def attribute_columns(task: Task, mapped: Mapping[str, str]) -> dict[str, int]:
    """Name the labels as attributes: by their own names, by Perspective's, then by the user's."""
    if not task.has_classes:
        if mapped:
            raise InputError("attributes are probabilities, and a regression run gives none")
        return {}
    labels = {label.upper(): label for label in task.labels}
    labels |= {
        name: own for name, usual in JIGSAW.items() if (own := match_name(usual, task.labels))
    }
    labels |= {name.upper(): label_named(label, task.labels) for name, label in mapped.items()}
    return {name: task.labels.index(label) for name, label in labels.items()}


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def invalid(kind: str, message: str, **details: Any) -> Refusal:
    typed = {"@type": f"type.googleapis.com/google.commentanalyzer.{VERSION}.Error"}
    return Refusal(400, message, **typed, errorType=kind, **details)


def probability(value: float) -> dict[str, Any]:
    return {"value": float(value), "type": "PROBABILITY"}


class Analyzer:
    def __init__(self, batcher: Batcher, columns: dict[str, int], languages: Sequence[str]) -> None:
        self.batcher, self.columns, self.languages = batcher, columns, list(languages)

    async def analyze(self, request: AnalyzeRequest) -> dict[str, Any]:
        text = request.comment and request.comment.text
        if not text:
            raise invalid("COMMENT_EMPTY", "Comment must be non-empty.")
        if (size := len(text.encode(errors="surrogatepass"))) > MOST_BYTES:
            raise invalid(
                "COMMENT_TOO_LONG",
                f"Comment text was too many bytes. Value ({size}) exceeded limit ({MOST_BYTES}).",
            )
        asked = [request.languages] if isinstance(request.languages, str) else request.languages
        languages = asked or self.languages[:1]
        thresholds = self.thresholds(request, languages)
        parts = sentences(text) if request.span_annotations else [text]
        whole, *by_part = await self.batcher.scores([text, *parts] if len(parts) > 1 else [text])
        edges = pairwise(accumulate(map(utf16_length, parts), initial=0))
        spans = list(zip(edges, by_part or [whole], strict=True))
        attributes: dict[str, dict[str, Any]] = {}
        for name, least in thresholds.items():
            column = self.columns[name]
            if whole[column] < least:
                continue
            attributes[name] = {"summaryScore": probability(whole[column])}
            if reaching := [
                {"begin": begin, "end": end, "score": probability(row[column])}
                for (begin, end), row in spans
                if row[column] >= least
            ]:
                attributes[name]["spanScores"] = reaching
        token = {"clientToken": request.client_token} if request.client_token else {}
        return {"attributeScores": attributes, "languages": languages, **token}

    def thresholds(self, request: AnalyzeRequest, languages: list[str]) -> dict[str, float]:
        """Return the attributes to score, each with the least score that is reported."""
        if not request.requested_attributes:
            raise invalid("NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes")
        served = {primary(language) for language in self.languages}
        foreign = [language for language in languages if primary(language) not in served]
        kept = {}
        for name, parameters in request.requested_attributes.items():
            if name in self.columns and not foreign:
                kept[name] = (parameters and parameters.score_threshold) or 0.0
            elif request.drop_unsupported_attributes:
                continue
            elif name not in self.columns:
                raise invalid(
                    "INVALID_REQUEST",
                    f"Unknown requested attribute: {shorten(name)}. This service has: "
                    f"{', '.join(self.columns) or 'none'}. Map others with zoo serve --attribute.",
                )
            else:
                raise invalid(
                    "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
                    f"Attribute {name} does not support request languages: {', '.join(foreign)}",
                    languageNotSupportedByAttributeError={
                        "attribute": name,
                        "requestedLanguages": languages,
                    },
                )
        return kept


def primary(language: str) -> str:
    return language.partition("-")[0].lower()


def discovery_document(root: str) -> dict[str, Any]:
    """Describe the one method, for Google's client libraries."""
    schemas = {"request": "AnalyzeCommentRequest", "response": "AnalyzeCommentResponse"}
    method = {
        "id": "commentanalyzer.comments.analyze",
        "description": "Score a comment for the requested attributes.",
        "path": PATH,
        "httpMethod": "POST",
        "parameters": {},
        "parameterOrder": [],
        **{part: {"$ref": name} for part, name in schemas.items()},
    }
    anything = {"type": "object", "additionalProperties": {"type": "any"}}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "parameters": {
            name: {"type": "string", "location": "query"} for name in ("key", "alt", "quotaUser")
        },
        "schemas": {name: {"id": name, **anything} for name in schemas.values()},
        "resources": {"comments": {"methods": {"analyze": method}}},
    }
