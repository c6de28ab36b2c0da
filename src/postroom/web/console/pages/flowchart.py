"""The whole app as one picture."""

import asyncio
from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from postroom.admin.flowchart import SAMPLE, Node
from postroom.admin.flowchart_rendering import as_svg, stylesheet
from postroom.web.console.requests import ConsoleRequest, page


async def _show(request: ConsoleRequest) -> Response:
    chart = await request.status_cache.chart()
    svg = await asyncio.to_thread(as_svg, chart, partial(_page_of, request))
    kinds = {node.kind for node in chart.nodes}
    return request.render("flowchart.html", svg=Markup(svg), kinds=kinds, sample=SAMPLE)


async def _styles(request: ConsoleRequest) -> Response:
    return Response(stylesheet(), media_type="text/css")


def _page_of(request: ConsoleRequest, node: Node, part: str) -> str:
    if part == "dead":
        return request.link("dead-letters", handler=node.name)
    if node.kind in ("command", "event") or (part == "node" and node.kind == "step"):
        return request.link("messages", by="name", q=node.name)
    if part == "node" and node.kind == "saga":
        return request.link("sagas", saga=node.name)
    if (part == "node" and node.kind == "person") or (part == "backlog" and node.held):
        return request.link("worklist", uri=node.name)
    return request.link("handlers", name=node.name)


routes = [page("/flowchart", _show), page("/flowchart.css", _styles)]
