"""A WSGI application with a bus as its module's global, used once while it is imported."""

import os

from tests.support.apps.bank import Deposit, make_app

bus = make_app().run_sync() if os.environ["WORKER"] == "yes" else make_app().connect_sync()
bus.send(Deposit("a", 1))


def application(environ, start_response):
    bus.send(Deposit("a", 1))
    start_response("200 OK", [])
    return [str(os.getpid()).encode()]
