"""The first use of `bus` is inside `atomic()`, on an SQLite file that postroom has never seen."""

import pytest

from tests.django.support import IMPORTS, MIGRATE, WORKER

SEND = """
from django.db import connection, transaction
for text, rolls_back in {}:
    with transaction.atomic():
        Entry.objects.create(text=text)
        bus.publish(Written(text), using=connection)
        transaction.set_rollback(rolls_back)
"""


@pytest.mark.parametrize("sends", [[("kept", False)], [("lost", True), ("kept", False)]])
def test_its_event_commits_or_rolls_back_with_the_rows(project_on, tmp_path, sends):
    project = project_on(f"sqlite:///{tmp_path / 'ledger.db'}")
    project.python(IMPORTS + MIGRATE + SEND.format(sends))
    project.start(*WORKER)
    texts = "bus.drain(); print(sorted(Entry.objects.values_list('text', flat=True)))"
    assert project.python(IMPORTS + texts).strip() == str(["echo kept", "kept"])
