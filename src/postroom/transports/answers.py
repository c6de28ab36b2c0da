"""Reading the outcome with which another service answers."""

import json
from typing import Any

from postroom.engine.calling.endings import NO_RESULT, PermanentFailure
from postroom.model.codec import decode_result
from postroom.model.errors import InvalidMessage, Reject
from postroom.model.json_text import members
from postroom.model.messages import Command


def read_answer(answer: bytes, kind: type, where: str) -> Any:
    """The result, or the error that makes the other side's outcome this delivery's own."""
    if not answer.strip():
        return NO_RESULT
    try:
        given = {name: text for name, text in members(answer.decode("utf-8-sig")).items() if text != "null"}
        status = json.loads(given["status"])
        reason = json.loads(given.get("reason", '""')) or "; ".join(
            json.loads(given.get("errors", "{}")).values()
        )
        code = json.loads(given.get("code", '""'))
        if status not in ("done", "rejected", "failed", "cancelled"):
            raise ValueError(status)
    except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
        raise PermanentFailure(
            f'The answer of {where} is not an outcome such as {{"status": "done"}}. '
            'If it gives none, forward with until="accepted".'
        ) from None
    if status == "rejected":
        raise Reject(reason or f"{where} rejected it.", code=code)
    if status != "done":
        raise PermanentFailure(
            f"It failed at {where}: {reason}" if status == "failed" else f"{where} cancelled it."
        )
    if "result" not in given or not issubclass(kind, Command):
        return NO_RESULT
    try:
        return decode_result(kind, given["result"])
    except InvalidMessage as error:
        raise PermanentFailure(f"It is done at {where}, but {error}") from None
