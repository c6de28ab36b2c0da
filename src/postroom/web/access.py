"""Who a request is from, and whether that is an admin."""

import hmac
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from hashlib import sha256
from typing import Literal, NamedTuple

from starlette.requests import Request

from postroom.items.records import WorkItem
from postroom.model.actors import Actor
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, nearest
from postroom.model.timings import Timings
from postroom.web.http import Problem
from postroom.web.throttle import Throttle
from postroom.wiring.options import Names

logger = logging.getLogger("postroom")

Authenticate = Callable[[Request], Awaitable[str | Actor | None]]

_SECRET = re.compile(r"[!-~]+")


class Principal(NamedTuple):
    actor: str
    admin: bool
    groups: frozenset[str] = frozenset()

    @property
    def visible_to(self) -> Actor | None:
        """The Actor that assignees and senders are checked against. It is None for an admin, who passes."""
        return None if self.admin else Actor(self.actor, self.groups)

    @property
    def acting_as(self) -> str | Actor:
        """The `actor=` of the worklist's changes. An admin's is a str, which no assignee binds."""
        return self.visible_to or self.actor


class Access:
    """Identifies a request's actor: by its bearer token first, and then by the user's `authenticate`."""

    def __init__(
        self,
        tokens: Mapping[str, str],
        authenticate: Authenticate | None,
        admins: Names,
        groups: Mapping[str, Names],
        timings: Timings,
    ) -> None:
        _check(tokens, authenticate, admins)
        self._groups = _groups_by_member(groups, None if authenticate else tokens)
        self._digests = {actor: _digest(secret) for actor, secret in tokens.items()}
        self._authenticate = authenticate
        self._admins = frozenset(admins)
        self._throttle = Throttle(timings)

    @property
    def takes_tokens(self) -> bool:
        return bool(self._digests)

    async def sign_in(self, request: Request, secret: str) -> Principal | None:
        """Whose token this is. After many wrong ones it may wait, or raise a Problem of 429."""
        principal = self._owner(secret)
        await self._throttle.admit(request, principal.actor if principal else None)
        return principal

    def _owner(self, secret: str) -> Principal | None:
        """Whose token this is. The time taken tells nothing of any secret, not even its length."""
        given = _digest(secret)
        actors = [actor for actor, digest in self._digests.items() if hmac.compare_digest(given, digest)]
        return self._principal(actors[0]) if actors else None

    def sign(self, actor: str, text: str) -> str:
        """A signature that holds for as long as the actor keeps the same token."""
        return hmac.new(self._digests[actor], f"session {text} {actor}".encode(), sha256).hexdigest()

    def signer(self, text: str, signature: str) -> Principal | None:
        for actor in self._digests:
            if hmac.compare_digest(signature.encode(), self.sign(actor, text).encode()):
                return self._principal(actor)
        return None

    def has_token(self, request: Request) -> bool:
        """Whether a request that `identify` has let through came with one of the tokens."""
        secret = _bearer(request)
        return secret is not None and self._owner(secret) is not None

    async def identify(self, request: Request) -> Principal | None:
        """As `sign_in` for a bearer token, unless it is none of ours and `authenticate` names an actor."""
        secret = _bearer(request) if self._digests else None
        owner = None if secret is None else self._owner(secret)
        if owner is None and (principal := await self._authenticated(request)):
            return principal
        if secret is not None:
            await self._throttle.admit(request, owner.actor if owner else None)
        return owner

    async def _authenticated(self, request: Request) -> Principal | None:
        actor = await self._authenticate(request) if self._authenticate else None
        if isinstance(actor, Actor):
            return self._principal(actor.name, actor.groups)
        if actor is not None and not isinstance(actor, str):
            raise ConfigurationError(
                f"authenticate must return an actor's name, an Actor or None, not {actor!r:.80}."
            )
        return self._principal(actor) if actor else None

    async def require(self, request: Request, *, admin: bool = False) -> Principal:
        """The request's principal, or a Problem of 401, 403 or 429."""
        principal = await self.identify(request)
        if principal is None:
            detail = "Send a valid token, as in 'Authorization: Bearer SECRET'."
            raise Problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
        if admin and not principal.admin:
            raise Problem(403, f"This is for admins, and {principal.actor!r} is not one.")
        if _is_cross_site(request):
            raise Problem(403, "A page of another site can change nothing here without a token.")
        return principal

    def deciders(self, item: WorkItem) -> Literal["assignee", "admins", "nobody"]:
        """Who may decide an item: its assignee (and admins), only admins, or nobody at all.

        The users of `authenticate` cannot be listed, so any assignee who is not excluded is taken to exist.
        """
        known = [self._principal(name) for name in self._digests if name not in item.excluded]
        if self._authenticate:
            has_assignee = item.assignee is not None and item.assignee not in item.excluded
        else:
            has_assignee = any(item.assignee in (each.actor, *each.groups) for each in known)
        if has_assignee:
            return "assignee"
        admins = self._admins if self._authenticate else self._admins & self._digests.keys()
        return "admins" if admins.difference(item.excluded) else "nobody"

    def _principal(self, actor: str, groups: frozenset[str] = frozenset()) -> Principal:
        return Principal(actor, actor in self._admins, groups.union(self._groups.get(actor, ())))


def _bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _is_cross_site(request: Request) -> bool:
    """Whether it is a POST from another site without a token.

    Those are refused because `authenticate` may use a cookie, which a browser also sends from other sites.
    """
    return (
        request.method == "POST"
        and request.headers.get("sec-fetch-site") == "cross-site"
        and not request.headers.get("authorization", "").lower().startswith("bearer ")
    )


def _digest(secret: str) -> bytes:
    return sha256(secret.encode(errors="replace")).digest()


def _groups_by_member(groups: Mapping[str, Names], actors: Mapping[str, str] | None) -> dict[str, set[str]]:
    """Checks and inverts the `groups` of create_app. `actors` are all that there are, if that is known."""
    example = "as in groups={'pickers': ['picker-1', 'picker-2']}"
    if not isinstance(groups, Mapping):
        raise ConfigurationError(f"groups must map each group to its members, {example}.")
    by_member: dict[str, set[str]] = {}
    for group, members in groups.items():
        if isinstance(members, str | bytes) or not isinstance(members, Iterable):
            raise ConfigurationError(f"The members of {group!r:.80} must be a list of names, {example}.")
        for member in members:
            try:
                Actor(member, [group])
            except InvalidMessage as error:
                raise ConfigurationError(str(error)) from None
            if actors is not None and member not in actors:  # no error: it may just have been revoked
                logger.warning("%r of the group %r has no token.%s", member, group, nearest(member, actors))
            by_member.setdefault(member, set()).add(group)
    return by_member


def _check(tokens: Mapping[str, str], authenticate: Authenticate | None, admins: Names) -> None:
    """Checks the arguments of create_app. No error shows a secret."""
    if not isinstance(tokens, Mapping):
        raise ConfigurationError(
            f"tokens must map actors' names to secrets, not be a {type(tokens).__name__}."
        )
    if not tokens and authenticate is None:
        raise ConfigurationError("create_app needs tokens={'actor': 'secret'} or an authenticate function.")
    if authenticate is not None and not callable(authenticate):
        raise ConfigurationError("authenticate must be an async function from a request to a name or None.")
    if isinstance(admins, str):
        raise ConfigurationError(f"admins must be a list of names. Write admins=[{admins!r}].")
    owners: dict[str, str] = {}
    for actor, secret in tokens.items():
        try:
            check_text("An actor's name", actor)
        except InvalidMessage as error:
            raise ConfigurationError(str(error)) from None
        if not (isinstance(secret, str) and _SECRET.fullmatch(secret)):
            raise ConfigurationError(
                f"The secret of {actor!r} must be ASCII text, not empty, without spaces."
            )
        if owners.setdefault(secret, actor) != actor:
            raise ConfigurationError(f"{owners[secret]!r} and {actor!r} share a secret. Give each its own.")
    for name in () if authenticate else admins:
        if name not in tokens:  # no error: it may just have been revoked
            logger.warning("The admin %r has no token.%s", name, nearest(str(name), tokens))
