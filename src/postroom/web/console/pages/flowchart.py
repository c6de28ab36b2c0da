"""The app as one picture, or a part of it, and the messages behind its nodes and counts."""

import asyncio
from collections import Counter
from functools import partial
from typing import get_args

from markupsafe import Markup
from starlette.responses import Response

from postroom.admin.flowchart.chart import MESSAGE_KINDS, Badge, Chart, Node, WorkState
from postroom.admin.flowchart.reading import WINDOW, list_lag, list_messages, list_work
from postroom.admin.flowchart.rendering import as_svg, stylesheet
from postroom.admin.trace import trace_each
from postroom.model.errors import NotFound
from postroom.web.console.requests import ConsoleRequest, optional_number, page
from postroom.web.http import invalid_field

_PAGE = 50
_MOST_NODES = 150  # past this, an app of several modules is first shown by module
_WORK_STATES: tuple[WorkState, ...] = get_args(WorkState)


async def _show(request: ConsoleRequest) -> Response:
    whole = await request.status_cache.chart()
    focus = request.query.get("focus") or ("modules" if _is_large(whole) else "all")
    if focus in ("all", "modules"):
        chart = whole if focus == "all" else whole.by_module()
    elif (node := _node(whole, focus)).kind == "module":
        chart = whole.of_module(node.name)
    else:
        chart = whole.following(node)
    nodes_of = Counter(node.name for node in whole.nodes if node.module and node.kind != "schedule")
    svg = await asyncio.to_thread(as_svg, chart, partial(_link, request, nodes_of))
    return request.render(
        "flowchart.html",
        svg=Markup(svg),
        chart=chart,
        focus=focus,
        modules=whole.by_module().nodes,
        starts=sorted(
            (
                node
                for node in whole.nodes
                if node.kind in MESSAGE_KINDS or (node.key == focus and node.kind != "module")
            ),
            key=lambda node: node.label.casefold(),
        ),
    )


def _is_large(chart: Chart) -> bool:
    return len(chart.nodes) > _MOST_NODES and len(chart.modules) > 1


def _node(chart: Chart, key: str) -> Node:
    for node in chart.by_module().nodes if key.startswith("module:") else chart.nodes:
        if node.key == key:
            return node
    raise NotFound(f"The flowchart has no node {key!r:.200}. One that only the log showed may have left it.")


async def _list(request: ConsoleRequest) -> Response:
    database, only = request.runtime.database, request.query.get("only", "")
    node = _node(await request.status_cache.chart(), request.query.get("node", ""))
    cursor = optional_number(request, "cursor")
    if only in _WORK_STATES:
        found = await list_work(request.runtime, node, only, cursor or 0, _PAGE)
    elif only == "behind":
        found = await list_lag(database, node, await request.status_cache.status(), cursor or 0, _PAGE)
    elif only:
        raise invalid_field("only", f"It must be {', '.join(_WORK_STATES)} or behind, not {only!r:.80}.")
    else:
        found = await list_messages(database, node, cursor, _PAGE)
    traced = await trace_each(database, found.ids)
    return request.render(
        "flowchart_messages.html",
        node=node,
        only=only,
        badge=next((each for each in node.badges if each.word == only), None),
        messages=[traced[id] for id in found.ids if id in traced],
        cursor=found.cursor,
        is_short=found.cursor is not None and len(found.ids) < _PAGE,
        window=WINDOW,
    )


async def _styles(request: ConsoleRequest) -> Response:
    return Response(stylesheet(), media_type="text/css")


def _link(request: ConsoleRequest, nodes_of: Counter[str], node: Node, badge: Badge | None) -> str:
    """The page of what a badge counts, or of the node. `nodes_of` has the number of each handler's nodes."""
    word, link = badge and badge.word, request.link
    dead_of = {each.handler for each in node.work if each.state == "dead"}
    if word == "dead" and dead_of == {node.name} and nodes_of[node.name] == 1 and node.kind != "module":
        return link("dead-letters", handler=node.name)
    if word in (*_WORK_STATES, "behind"):
        return link("flowchart", "messages", node=node.key, only=word)
    if node.kind == "module":
        return link("flowchart", focus=node.key)
    if node.kind == "schedule":
        return link("schedules", name=None if node.role else node.name)
    if badge and word == "to do":
        return link("worklist", uri=badge.subject)
    if node.kind == "workflow" and word in (None, "stuck"):
        return link("workflows", node.name, status=word)
    if word is None and node.kind == "saga":
        return link("sagas", saga=node.name)
    if word is None and node.kind == "view":
        return link("views", node.name) if node.caption == "view" else link("handlers", name=node.name)
    if word is None and node.messages:
        return link("flowchart", "messages", node=node.key)
    return link("handlers", name=node.name)


routes = [page("/flowchart", _show), page("/flowchart/messages", _list), page("/flowchart.css", _styles)]
