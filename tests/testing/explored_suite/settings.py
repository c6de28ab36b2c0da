SECRET_KEY = "tests"
INSTALLED_APPS = ["postroom.django"]
DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db", "TEST": {"NAME": "test_site.db"}}
}
POSTROOM_APP = "till:app"
