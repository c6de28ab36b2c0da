"""Source and arguments for the processes of the sample project."""

IMPORTS = "from postroom.django import bus, disconnect; from ledger.handlers import *\n"
MIGRATE = (
    "from django.core.management import call_command; call_command('migrate', run_syncdb=True, verbosity=0)\n"
)
WORKER = ("-m", "django", "postroom", "worker")
PYTEST = (
    "-m",
    "pytest",
    "-q",
    "-W",
    "error",
    "--tb=short",
    "--timeout=30",
    "-p",
    "no:cacheprovider",
    "-p",
    "no:asyncio",
    "-p",
    "no:schemathesis",
)
