"""Customers, whose addresses are erased while the bank works."""

from dataclasses import dataclass
from typing import Annotated

from chaos.bank.accounts import MANY_RETRIES
from postroom import Command, Context, Event, Module, Personal

Email = Annotated[str, Personal("customer", by="customer")]
module = Module("customers")


@dataclass
class SignUp(Command):
    customer: str
    email: Email


@dataclass
class SignedUp(Event):
    customer: str
    email: Email
    had_email: bool


@module.handler(retry=MANY_RETRIES)
async def sign_up(command: SignUp, ctx: Context):
    ctx.publish(SignedUp(command.customer, command.email, bool(command.email)))
