"""The OpenAPI 3.1 document of an app's exposed types."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from postroom.model.codec import codec_for
from postroom.model.messages import Command, result_type, stored_name
from postroom.model.schema import Schema
from postroom.slips.people.forms import StrictSchema
from postroom.web import shapes
from postroom.web.shapes import Json, body, operation, ref


def document(app: str, exposed: Mapping[str, type]) -> Json:
    """Without `servers`, which depends on where the app is mounted."""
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
        "paths": paths | shapes.paths(),
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "schemas": {
                **definitions,
                **shapes.schemas(),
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
        shapes.acknowledgements(outcome),
        [shapes.IDEMPOTENCY_KEY, shapes.PREFER],
        body(schema),
    )


def _event(name: str, schema: Json) -> Json:
    text = {"type": "string", "minLength": 1}
    properties = {"specversion": {"const": "1.0"}, "id": text, "source": text, "type": {"const": name}}
    return {"type": "object", "required": [*properties, "data"], "properties": {**properties, "data": schema}}
