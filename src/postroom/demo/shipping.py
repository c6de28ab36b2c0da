"""Labels the parcel. On the error route, it has a person repair an address that cannot go on a label."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from postroom import Context, Hold, Module, Reject, Resume
from postroom.demo.messages import REPAIR, SHIP, Parcel

module = Module("shipping")

POSTCODE = re.compile(r"[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z]{2}")


@dataclass
class Correction:
    """Ask the customer for the right postcode. If you cannot reach them, cancel the order."""

    postcode: Annotated[str, Field(title="Postcode", description="Such as SA1 1AA.", max_length=20)] = ""
    decision: Annotated[Literal["ship", "cancel"], Field(title="Ship or cancel the order")] = "ship"


@module.activity(SHIP)
async def ship(parcel: Parcel, ctx: Context) -> None:
    check_postcode(parcel.address.postcode)
    # A carrier would issue the label. Given this key, it issues no second one on a retry.
    parcel.label = ctx.idempotency_key


@ship.undo
async def void_label(parcel: Parcel) -> None:
    parcel.label = None


@module.activity(REPAIR)
async def repair(parcel: Parcel, ctx: Context) -> Hold | None:
    if ctx.slip.failure and ctx.slip.failure.code == "bad_address":
        return Hold(Correction, title=f"Correct the postcode of order {parcel.order_id}", assignee="support")
    return None  # nothing else can be repaired: the done steps are undone


@repair.answered
async def corrected(parcel: Parcel, answer: Correction) -> Resume | None:
    if answer.decision == "cancel":
        return None
    postcode = answer.postcode.strip().upper()
    check_postcode(postcode)
    parcel.address = replace(parcel.address, postcode=postcode)
    return Resume()


def check_postcode(postcode: str) -> None:
    if not POSTCODE.fullmatch(postcode):
        raise Reject(f"{postcode!r} is not a postcode", code="bad_address")
