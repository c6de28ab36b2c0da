"""The console's sessions. One is a cookie, `expiry.nonce.signature`, that is signed with its actor's token.

So any process that has the token accepts it, and signing in stores nothing. Only signing out is stored.
"""

import secrets
import time
from hashlib import sha256

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.web.access import Access, Principal

SQL = load_queries(__name__)
_CLOCK_SKEW = 12 * 3600


def new_session(access: Access, actor: str, lifetime: int) -> str:
    text = f"{int(time.time()) + lifetime}.{secrets.token_hex(16)}"
    return f"{text}.{access.sign(actor, text)}"


async def session_owner(database: Database, access: Access, session: str) -> Principal | None:
    """Whose session it is, unless it is forged, expired or ended. A valid one costs one look-up."""
    principal = _signer(access, session)
    return principal if principal and not await database.fetch(SQL["has_ended"], id=_id(session)) else None


async def end_session(database: Database, access: Access, session: str) -> None:
    """End it in every process, and so for every copy of the cookie. The actor's other sessions go on."""
    if _signer(access, session):
        # Rows outlive their cookies for a while, since another machine's clock may be behind.
        long_ago = int(time.time()) - _CLOCK_SKEW
        await database.execute(SQL["end"], id=_id(session), expires_at=_expiry(session), long_ago=long_ago)


def _signer(access: Access, session: str) -> Principal | None:
    text, _, signature = session.rpartition(".")
    principal = access.signer(text, signature)
    return principal if principal and time.time() < _expiry(session) else None


def _expiry(session: str) -> int:
    return int(session.partition(".")[0])


def _id(session: str) -> str:
    return sha256(session.encode()).hexdigest()
