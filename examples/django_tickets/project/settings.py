import os
from pathlib import Path

import dj_database_url

FOLDER = Path(os.environ.get("DATA_DIR", Path(__file__).resolve().parent.parent))
URL = os.environ.get("DATABASE_URL")

SECRET_KEY = "only for this example"
DEBUG = True
ROOT_URLCONF = "project.urls"
INSTALLED_APPS = ["postroom.django", "tickets"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": FOLDER / "tickets.db",
    "OPTIONS": {"transaction_mode": "IMMEDIATE"},  # a view waits for the worker, where it would fail
    "TEST": {"NAME": FOLDER / "test_tickets.db"},  # postroom cannot share a database in memory
}
DATABASES = {"default": dj_database_url.parse(URL) if URL else SQLITE}
MAILERS = {"default": {"BACKEND": "django.core.mail.backends.console.EmailBackend"}}  # from Django 6.1

POSTROOM_APP = "tickets.handlers:app"
