"""postroom in a Django project: add "postroom.django" to `INSTALLED_APPS`. Set `POSTROOM_APP` or `TASKS`."""

from postroom.model.errors import require_extra

require_extra("postroom.django", "django", "django")

from postroom.django.settings import database_url  # noqa: E402
from postroom.django.shared import bus, disconnect  # noqa: E402

__all__ = ["bus", "database_url", "disconnect"]
