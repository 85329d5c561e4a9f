"""The HTTP routes. Nothing here stores or logs a comment."""

import json
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from zoo.scorer import Scorer
from zoo.serving import perspective
from zoo.serving.batcher import Batcher
from zoo.serving.refusal import Refusal

MOST_BODY_BYTES, MOST_TEXTS, MOST_CHARACTERS = 5_000_000, 5000, 100_000
PAGE = Path(__file__).with_name("try.html")
PAGE_POLICY = (
    "default-src 'none'; connect-src 'self'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
)

Body = TypeVar("Body", bound=BaseModel)


class Texts(BaseModel):
    texts: list[str] = Field(max_length=MOST_TEXTS, fail_fast=True)


class Result(BaseModel):
    scores: dict[str, float]
    decisions: dict[str, bool] | None = Field(description="At the run's saved thresholds, if any.")


class Results(BaseModel):
    results: list[Result]


def as_json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, None, "application/json")


async def read_body(request: Request, shape: type[Body]) -> Body:
    """Read JSON whatever its declared type, since many of Perspective's clients declare none."""
    too_large = Refusal(413, f"the body is over the limit of {MOST_BODY_BYTES:,} bytes; split it")
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for part in request.stream():
            body += part
            if len(body) > MOST_BODY_BYTES:
                raise too_large
        return shape.model_validate(json.loads(body))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"])) or "the body"
        raise Refusal(400, f"{where:.200}: {first['msg']}") from None
    except (ValueError, RecursionError, ClientDisconnect):
        raise Refusal(400, "the body is not JSON in UTF-8") from None


def create_app(
    model: Scorer,
    api_key: str | None = None,
    attributes: Mapping[str, str] = {},
    languages: Sequence[str] = ("en",),
) -> FastAPI:
    """Return an ASGI application for a loaded run. `attributes` maps Perspective's to labels."""
    app = FastAPI(title="toxic-zoo", version="1", redoc_url=None)
    batcher, labels = Batcher(model.scores), model.labels
    columns = perspective.attribute_columns(model.task, attributes)
    analyzer = perspective.Analyzer(batcher, columns, languages)
    batcher.thread.submit(model.scores, ["warm up"]).result()

    def admit(request: Request) -> None:
        if not api_key:
            return
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        given = [request.query_params.get("key"), bearer]
        given += map(request.headers.get, ("x-api-key", "x-goog-api-key"))
        if not any(secrets.compare_digest(key.encode(), api_key.encode()) for key in given if key):
            raise Refusal(401, "API key not valid. Give it as ?key= or in the X-API-Key header.")

    @app.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> Response:
        return as_json(error.body(), error.code)

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        return await refused(request, Refusal(error.status_code, error.detail))

    @app.post("/predict", response_model=Results, openapi_extra=takes(Texts))
    async def predict(request: Request) -> Response:
        """Score texts. The results are in the same order."""
        admit(request)
        texts = (await read_body(request, Texts)).texts
        for number, text in enumerate(texts):
            if len(text) > MOST_CHARACTERS:
                raise Refusal(
                    413, f"texts.{number}: over the limit of {MOST_CHARACTERS:,} characters"
                )
        results, saved = [], model.decisions
        for row in await batcher.scores(texts):
            flags = saved and dict(zip(labels, saved.flags(row).tolist(), strict=True))
            results.append(
                {"scores": dict(zip(labels, row.tolist(), strict=True)), "decisions": flags}
            )
        return as_json({"results": results})

    @app.post(f"/{perspective.PATH}", openapi_extra=takes(perspective.AnalyzeRequest))
    async def analyze(request: Request) -> Response:
        """Score a comment as the Perspective API did."""
        admit(request)
        return as_json(await analyzer.analyze(await read_body(request, perspective.AnalyzeRequest)))

    @app.get("/$discovery/rest")
    @app.get(f"/discovery/v1/apis/commentanalyzer/{perspective.VERSION}/rest")
    async def discovery(request: Request) -> dict[str, Any]:
        """Describe comments:analyze for Google's client libraries."""
        return perspective.discovery_document(str(request.base_url))

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Answer once the model is ready. It needs no key."""
        return {"status": "ok", "task": model.task.name, "labels": labels, "attributes": [*columns]}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(PAGE.read_bytes(), headers={"Content-Security-Policy": PAGE_POLICY})

    return app


def takes(shape: type[BaseModel]) -> dict[str, Any]:
    """Describe a body that the route reads itself. Its parts are written out in place."""
    schema = shape.model_json_schema()
    parts = schema.pop("$defs", {})

    def in_place(node: dict[str, Any]) -> dict[str, Any]:
        return parts[node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    content = {"application/json": {"schema": json.loads(json.dumps(schema), object_hook=in_place)}}
    return {"requestBody": {"required": True, "content": content}}
