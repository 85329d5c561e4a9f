"""An HTTP error, in the shape that Google's APIs give theirs."""

from typing import Any

STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}


class Refusal(Exception):
    def __init__(self, code: int, message: str, **details: Any) -> None:
        self.code, self.message, self.details = code, message, details

    def body(self) -> dict[str, Any]:
        status = STATUSES.get(self.code, "INVALID_ARGUMENT")
        error = {"code": self.code, "message": self.message, "status": status}
        return {"error": error | ({"details": [self.details]} if self.details else {})}
