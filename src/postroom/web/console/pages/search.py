"""The results of the search box: all that bears a business id, and the chains that mention it."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import islice

from starlette.responses import Response

from postroom.admin import messages
from postroom.admin.chains import ChainStory, read_story
from postroom.admin.search import (
    END,
    MOST_CHAINS,
    NamedRecords,
    SearchTerm,
    look_up,
    scan,
    scan_dead_letters,
    seq_after,
)
from postroom.model.errors import storable
from postroom.storage.database import Database
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.http import invalid_field

_LONGEST = 500
_SUMMARIZED = 300  # messages of each chain
_MOST_KEYS = 10


async def find(request: ConsoleRequest) -> Response:
    database, text = request.runtime.database, request.query.get("q", "").strip()
    if len(text) > _LONGEST:
        raise invalid_field("q", f"It may have at most {_LONGEST} characters, not {len(text):,}.")
    if not text:
        return request.render("results.html", text="")
    term, before = SearchTerm(storable(text)), await _start(request)
    step = await scan(database, term, before)
    named, mentions, lists = NamedRecords([], [], [], [], {}), step.mentions, []
    if before == END:
        named = await look_up(database, term)
        if step.before:
            mentions = [*mentions, *await scan_dead_letters(database, term, step.before)]
        for field in ("name", "actor", "correlation"):
            if (await messages.search(database, field, text, None, 1)).messages:
                lists.append(field)

    by_chain = defaultdict(list)
    for mention in {each.id: each for each in (*mentions, *named.messages)}.values():
        by_chain[mention.chain].append(mention)
    chains = dict(islice(named.chains.items(), MOST_CHAINS))
    if "correlation" in lists:
        lists.remove("correlation")
        chains.setdefault(text, text)
    own = await _stories(database, list(chains.values()))
    others = await _stories(database, [each[0].id for chain, each in by_chain.items() if chain not in chains])
    # The stories also lead to ids of a shape that `look_up` cannot guess, such as "eu-5001-b".
    stories = [*own, *others]
    processes = {each[:3]: each for story in stories for each in story.processes if term.find(each.id)}
    streams = {name: None for story in stories for name in story.streams if term.find(name)}
    keys = (key for each in mentions for key in each.keys if not key.startswith("postroom:"))
    return request.render(
        "results.html",
        text=text,
        own=sorted(own, key=lambda story: -story.rows[0].first.seq),
        others=others,
        mentions=by_chain,
        processes=sorted((processes | {each[:3]: each for each in named.processes}).values()),
        streams=streams | {each.stream: each for each in named.streams},
        documents=named.documents,
        keys=list(dict.fromkeys(keys))[:_MOST_KEYS],
        lists=lists,
        step=step,
        is_first=before == END,
    )


async def _start(request: ConsoleRequest) -> int:
    """The seq below which this step reads."""
    if cursor := optional_number(request, "cursor"):
        return cursor
    if not (typed := request.query.get("before")):
        return END
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        raise invalid_field(
            "before", f"It must be a time such as 2030-01-31T09:00, not {typed!r:.80}."
        ) from None
    return await seq_after(request.runtime.database, moment.replace(tzinfo=moment.tzinfo or UTC))


async def _stories(database: Database, ids: list[str]) -> list[ChainStory]:
    return [story for id in ids if (story := await read_story(database, id, 0, _SUMMARIZED))]


routes = [page("/search", find)]
