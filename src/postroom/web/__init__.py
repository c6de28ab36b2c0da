"""An ASGI app with the HTTP API and the console. It needs the extra `postroom[web]`."""

from postroom.model.errors import require_extra

require_extra("postroom.web", "starlette", "web")
require_extra("postroom.web", "jinja2", "web")

from postroom.web.app import create_app  # noqa: E402

__all__ = ["create_app"]
