"""Run by test_tasks.py, under Django's own runner. Like a project's older tests, it knows no postroom."""

from django.test import TestCase

from mail.tasks import write


class Enqueueing(TestCase):
    def check(self):
        result = write.enqueue("never")
        assert write.get_result(result.id).status == "READY"

    test_once = test_again_after_the_rollback = check
