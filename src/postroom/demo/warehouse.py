"""Picking and packing. People do both, so each step holds the parcel until its form is filled in."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from postroom import Hold, Module, Reject
from postroom.demo.messages import PACK, PICK_ITEMS, Parcel

module = Module("warehouse")

MOST_KG = {"small": 5, "medium": 15, "large": 30, "pallet": 1000}


@dataclass
class Picked:
    """Collect every item into one tote. If something is missing, fail the step and say what."""

    tote: Annotated[int, Field(title="Tote number", description="It is on the side.", ge=1, le=999)]


@dataclass
class Packed:
    """Pack the tote's items and weigh the parcel."""

    box: Annotated[Literal["small", "medium", "large", "pallet"], Field(title="Box")]
    weight_kg: Annotated[Decimal, Field(title="Weight in kg", description="With the box.", gt=0)]


@module.activity(PICK_ITEMS, pure=True)
async def pick_items(parcel: Parcel) -> Hold:
    units = sum(parcel.items.values())
    title = f"Pick {units:,} {'item' if units == 1 else 'items'} for order {parcel.order_id}"
    return Hold(Picked, title=title, assignee="pickers")


@pick_items.answered
async def picked(parcel: Parcel, answer: Picked) -> None:
    parcel.tote = answer.tote


@pick_items.undo
async def empty_tote(parcel: Parcel) -> None:
    parcel.tote = None


@module.activity(PACK, pure=True)
async def pack(parcel: Parcel) -> Hold:
    return Hold(Packed, title=f"Pack order {parcel.order_id} from tote {parcel.tote}", assignee="packers")


@pack.answered
async def packed(parcel: Parcel, answer: Packed) -> None:
    if answer.weight_kg > MOST_KG[answer.box]:  # the packer gets the item back, with this reason
        raise Reject(f"The size {answer.box!r} takes at most {MOST_KG[answer.box]} kg.")
    parcel.box, parcel.weight_kg = answer.box, answer.weight_kg


@pack.undo
async def unpack(parcel: Parcel) -> None:
    parcel.box = parcel.weight_kg = None
