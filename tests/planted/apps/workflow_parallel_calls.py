"""A workflow makes two calls before it awaits either, though the second needs the first."""

from dataclasses import dataclass, field
from functools import cache

from postroom import App, Command, Flow, Reject
from postroom.testing import Harness


@dataclass
class Onboard(Command):
    user: str


@dataclass
class CreateUser(Command):
    user: str


@dataclass
class AddToGroup(Command):
    user: str
    group: str


@dataclass
class Directory:
    groups: dict[str, set[str]] = field(default_factory=dict)


@cache
def build(fixed):
    app = App("staff")
    app.provide(Directory, Directory)

    @app.workflow(by="user")
    async def onboard(command: Onboard, flow: Flow) -> None:
        created = flow.call(CreateUser(command.user))
        if fixed:
            await created
        await flow.all([created, flow.call(AddToGroup(command.user, "staff"))])

    @app.handler
    async def create_user(command: CreateUser, directory: Directory) -> None:
        directory.groups.setdefault(command.user, set())

    @app.handler
    async def add_to_group(command: AddToGroup, directory: Directory) -> None:
        if command.user not in directory.groups:
            raise Reject("There is no such user.")
        directory.groups[command.user].add(command.group)

    return app


async def scenario(fixed):
    directory = Directory()
    async with Harness(build(fixed), provide={Directory: directory}) as harness:
        await harness.send(Onboard("ada"))
    assert directory.groups == {"ada": {"staff"}}
