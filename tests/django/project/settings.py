import json
import os

SECRET_KEY = "tests"
INSTALLED_APPS = ["postroom.django", "ledger"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {"default": json.loads(os.environ["DATABASE"])}
DATABASES["other"] = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
POSTROOM_APP = "ledger.handlers:app"
