"""Messages as request bodies. FastAPI alone reads JSON numbers as floats, which rounds a Decimal."""

import json
from collections.abc import Callable, Coroutine
from decimal import Decimal
from typing import Any, TypeGuard, get_args

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_BYTES, check_bounds
from postroom.model.messages import Message
from postroom.model.roundtrip import invalid
from postroom.model.values import Fault

_LARGEST_EXPONENT = 308  # as for a float


class MessageRoute(APIRoute):
    """A route that reads a message in its body exactly: `APIRouter(route_class=MessageRoute)`.

    A `Decimal` keeps all of its digits, and a body over the size limit of a message gets 413. A body that is
    one message may have no unknown field. Routes whose bodies hold no message are left as they are.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """FastAPI calls this when the route is declared."""
        handle, kind = super().get_route_handler(), body_type(self)
        if not holds_message(kind):
            return handle

        async def handle_exactly(request: Request) -> Response:
            exact = _ExactRequest(request, kind)
            try:
                return await handle(exact)
            except RequestValidationError:
                if exact.refusal:
                    raise exact.refusal from exact.refusal.__cause__  # which tells the fields at fault
                raise

        return handle_exactly


def with_messages(route_class: type[APIRoute]) -> type[APIRoute]:
    """A MessageRoute that also does what `route_class` does."""
    if issubclass(route_class, MessageRoute):
        return route_class
    if route_class is APIRoute:
        return MessageRoute
    return type(route_class.__name__, (MessageRoute, route_class), {})


def body_type(route: APIRoute) -> Any:
    return route.body_field.field_info.annotation if route.body_field else None


def holds_message(kind: Any, seen: tuple[object, ...] = ()) -> bool:
    """Whether it is a message, or a list, union or model with one in it."""
    fields = [field.annotation for field in getattr(kind, "__pydantic_fields__", {}).values()]
    inner = (each for each in (*get_args(kind), *fields) if each not in seen)
    return _is_message(kind) or any(holds_message(each, (*seen, kind)) for each in inner)


def _is_message(kind: object) -> TypeGuard[type[Message]]:
    return isinstance(kind, type) and issubclass(kind, Message)


def _number(text: str) -> Decimal:
    """FastAPI repeats a refused value in its response, which fails on NaN and spells out every zero."""
    number = Decimal(text)
    if not number.is_finite() or number.adjusted() > _LARGEST_EXPONENT:
        raise HTTPException(422, f"The body holds {text:.40}, which is not a number or is too large.")
    return number


def _data(body: bytes) -> Any:
    data = json.loads(body, parse_float=_number, parse_constant=_number)
    try:
        check_bounds(data)  # FastAPI's response also fails on a lone surrogate and on deep nesting
    except Fault as fault:
        raise HTTPException(422, str(invalid("body", fault))) from None
    return data


class _ExactRequest(Request):
    def __init__(self, request: Request, kind: object) -> None:
        super().__init__(request.scope, request.receive)
        self._original = request
        self._kind = kind
        self.refusal: InvalidMessage | None = None

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            body = bytearray()
            async for chunk in self._original.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise HTTPException(413, f"The body is over the limit of {MAX_BYTES:,} bytes.")
            self._body = bytes(body)
        return self._body

    async def json(self) -> Any:
        if not _is_message(self._kind):
            return _data(await self.body())
        try:
            return codec_for(self._kind).parse(await self.body())
        except InvalidMessage as error:
            # FastAPI refuses this stand-in after it has run the dependencies, so authentication comes first.
            self.refusal = error
            return object()
