"""The first use of `bus` is inside `atomic()`, on an SQLite file that postroom has never seen."""

import pytest

from tests.django.support import IMPORTS, MIGRATE, WORKER

SEND = """
from django.db import transaction
for text, rolls_back in {}:
    with transaction.atomic():
        Entry.objects.create(text=text)
        bus.publish(Written(text))
        transaction.set_rollback(rolls_back)
"""


@pytest.mark.parametrize("sends", [[("kept", False)], [("lost", True), ("kept", False)]])
def test_its_event_commits_or_rolls_back_with_the_rows(project_on, tmp_path, sends):
    project = project_on(f"sqlite:///{tmp_path / 'ledger.db'}")
    project.python(IMPORTS + MIGRATE + SEND.format(sends))
    project.start(*WORKER)
    texts = "bus.drain(); print(sorted(Entry.objects.values_list('text', flat=True)))"
    assert project.python(IMPORTS + texts).strip() == str(["echo kept", "kept"])


def test_a_transaction_on_another_database_is_refused_unless_using_decides(project_on, sqlite_url):
    script = """
from django.db import connection, transaction
from postroom import ConfigurationError
with transaction.atomic(using="other"):
    try:
        bus.send(Write("a"))
    except ConfigurationError as error:
        print(error)
    bus.send(Write("b"), using=connection)
print(bus.admin.status().backlog)
"""
    refusal, backlog = project_on(sqlite_url).python(IMPORTS + script).splitlines()
    assert "on_commit(..., using='other')" in refusal
    assert backlog == "1"
