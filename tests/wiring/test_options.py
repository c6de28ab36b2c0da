from datetime import timedelta

import pytest

from postroom import App, Module
from postroom.model.errors import ConfigurationError
from postroom.model.retry import Retry
from tests.wiring.shop import Place, Placed, wired


def test_defaults():
    app = App("shop")

    def place(command: Place): ...

    assert app.handler(place) is place
    handler = wired(app).handlers["shop.place"]
    assert (handler.accepts, handler.queue, handler.timeout) == ((Place,), "default", None)
    assert (handler.hold_keys, handler.start, handler.after, handler.retry.attempts) == (False, "now", (), 5)


def test_options_reach_the_handler():
    app, retry = App("shop"), Retry(2)

    @app.handler(
        name="mail",
        aliases=["shop.old"],
        retry=retry,
        timeout=timedelta(minutes=1),
        queue="slow",
        hold_keys=True,
        start="beginning",
    )
    def placed(event: Placed): ...

    handler = wired(app).handlers["mail"]
    assert (handler.aliases, handler.retry, handler.timeout) == (("shop.old",), retry, 60)
    assert (handler.queue, handler.hold_keys, handler.start) == ("slow", True, "beginning")


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"key": ["a"]}, "Did you mean 'keys'"),
        ({"keys": "stock"}, "keys=['stock']"),
        ({"keys": [1]}, "must be a str"),
        ({"keys": [str(n) for n in range(10_001)]}, "10,001 keys"),
        ({"after": "bill"}, "after=['bill']"),
        ({"aliases": "old"}, "aliases=['old']"),
        ({"retry": 3}, "Retry(attempts=3)"),
        ({"timeout": 0}, "more than 0"),
        ({"timeout": "5s"}, "timeout must be a number"),
        ({"queue": ""}, "queue must be"),
        ({"name": "a\0b"}, "printable"),
        ({"start": "begining"}, "Did you mean 'beginning'"),
        ({"hold_keys": "yes"}, "True or False"),
        ({"behaviors": print}, "must be a list"),
    ],
)
def test_a_bad_option_is_refused_at_the_decorator(options, text):
    with pytest.raises(ConfigurationError) as raised:
        App("shop").handler(**options)
    assert text in str(raised.value)


@pytest.mark.parametrize(
    ("declare", "text"),
    [
        (lambda app: Module(""), "name of Module"),
        (lambda app: app.handler(Place), "takes a function"),
        (lambda app: app.handler("place"), "takes a function"),
        (lambda app: app.behavior(None), "takes an async function"),
        (lambda app: app.provide("db", dict), "class or protocol"),
        (lambda app: app.provide(wired, dict), "class or protocol"),
        (lambda app: app.provide(dict, {}), "lambda: value"),
        (lambda app: app.provide(dict, dict, scope="request"), "'call' or 'app'"),
    ],
)
def test_a_bad_declaration_is_refused_at_once(declare, text):
    with pytest.raises(ConfigurationError, match=text):
        declare(App("shop"))
