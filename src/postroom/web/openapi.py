"""The OpenAPI 3.1 document of an app's exposed types."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from postroom.items.forms import StrictSchema
from postroom.model.codec import codec_for
from postroom.model.messages import Command, result_type, stored_name
from postroom.model.schema import Schema
from postroom.web import http
from postroom.web.worklist import FILTERS, LARGEST_PAGE

Json = dict[str, Any]

_TEXT = {"type": "string"}
_OPTIONAL_TEXT = {"type": ["string", "null"]}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_NAME = {"type": "string", "minLength": 1, "maxLength": 255}


def _parameter(place: str, name: str, description: str, schema: Json = _NAME) -> Json:
    return {
        "in": place,
        "name": name,
        "description": description,
        "required": place == "path",
        "schema": schema,
    }


IDEMPOTENCY_KEY = _parameter("header", "Idempotency-Key", "Makes it safe to send the same body again")
PREFER = _parameter("header", "Prefer", "wait=N waits up to N seconds for the outcome", _TEXT)
_ID = _parameter("path", "id", "The id, percent-encoded")


def ref(name: str) -> Json:
    """A reference to one of postroom's own schemas.

    The dot in its name keeps it apart from users' classes.
    """
    return {"$ref": f"#/components/schemas/postroom.{name}"}


def body(schema: Json, *, required: bool = True) -> Json:
    return {"required": required, "content": {"application/json": {"schema": schema}}}


def operation(
    id: str, summary: str, responses: Json, parameters: Sequence[Json] = (), request: Json | None = None
) -> Json:
    refusal = _response("A refusal or an outage", ref("Problem"), http.MEDIA_TYPE)
    return {
        "operationId": id,
        "summary": summary,
        "parameters": list(parameters),
        **({"requestBody": request} if request else {}),
        "responses": {**responses, "4XX": refusal, "5XX": refusal},
    }


def acknowledgements(outcome: Json, receipt: Json | None = None) -> Json:
    return {
        "200": _response("It ended within the wait", outcome),
        "202": {
            **_response("It is stored", receipt or ref("Receipt")),
            "headers": {"Location": {"schema": _TEXT}},
        },
    }


def _common_schemas() -> Json:
    item: Json = {
        **dict.fromkeys(("id", "uri", "title", "created_at"), _TEXT),
        **dict.fromkeys(("slip_id", "workflow_id"), _OPTIONAL_TEXT),
        **dict.fromkeys(("assignee", "claimed_by", "deadline", "reason"), _OPTIONAL_TEXT),
        "document": {"type": "object"},
        "form": {"type": ["object", "null"], "description": "The JSON Schema of the answer"},
        "excluded": _array(_TEXT),
        "deciders": {"enum": ["assignee", "admins", "nobody"], "description": "Who may decide it"},
    }
    status = {"enum": ["done", "rejected", "failed", "cancelled"]}
    return {
        "postroom.Receipt": _object({"id": _TEXT, "duplicate": {"type": "boolean"}}),
        "postroom.Outcome": _object(
            {"id": _TEXT, "status": status, "result": {}, "errors": _TEXTS}, reason=_TEXT, code=_TEXT
        ),
        "postroom.Problem": _object(
            {"type": _TEXT, "title": _TEXT, "status": {"type": "integer"}, "detail": _TEXT}, fields=_TEXTS
        ),
        "postroom.WorkItem": _object(item),
    }


def _common_paths() -> Json:
    pending = _response("It has not ended", _object({"id": _TEXT, "status": {"const": "pending"}}))
    outcome = {"200": _response("It has ended", ref("Outcome")), "202": pending}
    metrics = {"200": _response("Prometheus's text format", _TEXT, "text/plain")}
    health = {"200": _response("The database answers", _object({"status": {"const": "ok"}}))}
    return {
        "/messages/{id}": {
            "get": operation("get_outcome", "Get a message's outcome", outcome, [_ID, PREFER])
        },
        "/events": _events(),
        **_worklist(),
        "/metrics": {"get": operation("get_metrics", "Read the gauges (admins)", metrics)},
        "/healthz": {"get": {**operation("get_health", "Check the database", health), "security": []}},
    }


def _events() -> Json:
    content = {
        "application/cloudevents+json": {"schema": ref("CloudEvent")},
        "application/cloudevents-batch+json": {"schema": _array(ref("CloudEvent"))},
        "application/json": {"schema": {"type": "object", "description": "Binary mode: the event's data"}},
    }
    attributes = [
        _parameter("header", f"ce-{name}", "Binary mode", _TEXT)
        for name in ("specversion", "id", "source", "type")
    ]
    taken = acknowledgements(ref("Outcome"), {"oneOf": [ref("Receipt"), _array(ref("Receipt"))]})
    position = {"type": "integer", "minimum": 0}
    starts = [
        _parameter("header", "Last-Event-ID", "Go on past this position", position),
        _parameter("query", "cursor", "As Last-Event-ID, which overrides it; 0 is the start", position),
    ]
    stream = {"200": _response("Server-sent events, each a CloudEvent", _TEXT, "text/event-stream")}
    request = {"required": True, "content": content}
    return {
        "post": operation("post_events", "Send CloudEvents", taken, [*attributes, PREFER], request),
        "get": operation("stream_events", "Follow the exposed events (admins)", stream, starts),
    }


def _worklist() -> Json:
    query = [
        _parameter("query", name, "Past this id" if name == "cursor" else "A filter") for name in FILTERS
    ]
    size = {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": 100}
    query.append(_parameter("query", "limit", "The most to list", size))
    page = {"200": _response("A page", _object({"items": _array(ref("WorkItem")), "cursor": _OPTIONAL_TEXT}))}
    item = {"200": _response("The item", ref("WorkItem"))}
    done, decided = {"204": {"description": "Done"}}, acknowledgements(ref("Outcome"))
    actions = {
        "claim": (done, [_ID], None),
        "release": (done, [_ID], None),
        "complete": (decided, [_ID, PREFER], body({"type": "object"}, required=False)),
        "fail": (decided, [_ID, PREFER], body(_object({"reason": {"type": "string", "pattern": r"\S"}}))),
        "take-over": (done, [_ID], None),
        "reassign": (done, [_ID], body(_object({"to": _OPTIONAL_TEXT}))),
    }
    return {
        "/worklist": {"get": operation("find_work_items", "Find open work items", page, query)},
        "/worklist/{id}": {"get": operation("get_work_item", "Get an open work item", item, [_ID])},
        **{
            f"/worklist/{{id}}/{verb}": {
                "post": operation(
                    f"{verb.replace('-', '_')}_work_item",
                    f"{verb.replace('-', ' ').capitalize()} a work item",
                    *rest,
                )
            }
            for verb, rest in actions.items()
        },
    }


def _response(description: str, schema: Json, media_type: str = "application/json") -> Json:
    return {"description": description, "content": {media_type: {"schema": schema}}}


def _object(required: Mapping[str, Json], **optional: Json) -> Json:
    return {"type": "object", "required": list(required), "properties": {**required, **optional}}


def _array(item: Json) -> Json:
    return {"type": "array", "items": item}


def document(app: str, exposed: Mapping[str, type]) -> Json:
    """The OpenAPI document, without `servers`, which depends on where the app is mounted."""
    classes = {stored_name(cls): cls for cls in exposed.values()}
    commands = {name: cls for name, cls in classes.items() if issubclass(cls, Command)}
    inputs: list[Any] = [(name, "validation", codec_for(cls).core_schema) for name, cls in classes.items()]
    inputs += [
        (name, "serialization", Schema(declared, cls, name).root)
        for name, cls in commands.items()
        if (declared := result_type(cls)) not in (Any, object)
    ]
    generator = _Lenient(by_alias=False, ref_template="#/components/schemas/{model}")
    schemas, definitions = generator.generate_definitions(inputs)
    paths = {
        f"/commands/{quote(name, safe='')}": {
            "post": _command(name, schemas[name, "validation"], schemas.get((name, "serialization")))
        }
        for name in commands
    }
    events = [_event(name, schemas[name, "validation"]) for name in classes]
    return {
        "openapi": "3.1.0",
        "info": {"title": app, "version": "1"},
        "security": [{"bearer": []}],
        "paths": paths | _common_paths(),
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "schemas": {
                **definitions,
                **_common_schemas(),
                "postroom.CloudEvent": {"oneOf": events} if events else {"type": "object"},
            },
        },
    }


class _Lenient(StrictSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Json:
        return {}  # one field with a validator of its own must not cost the whole document


def _command(name: str, schema: Json, result: Json | None) -> Json:
    outcome = ref("Outcome")
    if result:
        outcome = {"allOf": [outcome, {"properties": {"result": {"anyOf": [result, {"type": "null"}]}}}]}
    return operation(
        "send_" + re.sub(r"\W", "_", name),
        f"Send the command {name}",
        acknowledgements(outcome),
        [IDEMPOTENCY_KEY, PREFER],
        body(schema),
    )


def _event(name: str, schema: Json) -> Json:
    text = {"type": "string", "minLength": 1}
    properties = {"specversion": {"const": "1.0"}, "id": text, "source": text, "type": {"const": name}}
    return {"type": "object", "required": [*properties, "data"], "properties": {**properties, "data": schema}}
