"""An app of 200 handlers in 20 modules: chains of commands and events, a wide fan-out and a wide fan-in."""

from dataclasses import make_dataclass

from postroom import App, Command, Context, Event, Module

app = App("town")


def _message(name, base):
    return make_dataclass(name, [], bases=(base,), namespace={"__module__": __name__})


def _add(module, name, takes, sends=None):
    async def handle(message, ctx):
        if sends:
            (ctx.send if issubclass(sends, Command) else ctx.publish)(sends())

    handle.__annotations__ = {"message": takes, "ctx": Context}
    module.handler(name=f"{module.name}.{name}")(handle)


DayBegan, Reported = _message("DayBegan", Event), _message("Reported", Event)

for _number in range(20):
    _module, _last = Module(f"district{_number}"), DayBegan
    for _step in range(4):
        _command = _message(f"DoTask{_number}x{_step}", Command)
        _event = _message(f"TaskDone{_number}x{_step}", Event)
        _add(_module, f"plan_task_{_step}", _last, _command)
        _add(_module, f"do_task_{_step}", _command, _event)
        _last = _event
    _add(_module, "report", _last, Reported)
    _add(_module, "ring_bell", DayBegan)
    app.include(_module)
