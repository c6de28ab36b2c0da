"""postroom in a FastAPI application: a lifespan, dependencies, messages as bodies, errors as responses."""

from postroom.model.errors import require_extra

require_extra("postroom.fastapi", "fastapi", "fastapi")

from postroom.fastapi.bodies import MessageRoute  # noqa: E402
from postroom.fastapi.buses import BusDep, SyncBusDep, get_bus, get_sync_bus, lifespan  # noqa: E402
from postroom.fastapi.errors import install  # noqa: E402

__all__ = ["BusDep", "MessageRoute", "SyncBusDep", "get_bus", "get_sync_bus", "install", "lifespan"]
