"""Two releases of one app, side by side."""

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.ticks import PollState

SQL = load_queries(__name__)


async def left_to_others(database: Database, session: PollState) -> int | None:
    """The position of the first message that this worker cannot route, and that a worker of its app can.

    A tick stops at such a message, or later ones would overtake it on its keys. It looks only at the names
    past its frontier, so the frontier must not be moved beyond one.
    """
    rows = await database.fetch(SQL["left_to_others"], worker=session.worker, stalled=list(session.stalled))
    position: int | None = rows[0][0]
    return position
