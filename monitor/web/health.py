"""The answer to a health check, of the service or of a worker."""

from starlette.responses import PlainTextResponse, Response


def health_answer(problem: str | None) -> Response:
    return PlainTextResponse(problem or "ok", 503 if problem else 200)
