"""The whole app as one picture."""

import asyncio
from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from postroom.admin.flowchart import SAMPLE, Node
from postroom.admin.flowchart_rendering import as_svg, stylesheet
from postroom.web.console.requests import ConsoleRequest, page


async def _show(visit: ConsoleRequest) -> Response:
    chart = await visit.readings.chart()
    svg = await asyncio.to_thread(as_svg, chart, partial(_page_of, visit))
    kinds = {node.kind for node in chart.nodes}
    return visit.render("flowchart.html", svg=Markup(svg), kinds=kinds, sample=SAMPLE)


async def _styles(visit: ConsoleRequest) -> Response:
    return Response(stylesheet(), media_type="text/css")


def _page_of(visit: ConsoleRequest, node: Node, part: str) -> str:
    if part == "dead":
        return visit.link("dead-letters", handler=node.name)
    if node.kind in ("command", "event") or (part == "node" and node.kind == "step"):
        return visit.link("messages", by="name", q=node.name)
    if part == "node" and node.kind == "saga":
        return visit.link("sagas", saga=node.name)
    if (part == "node" and node.kind == "person") or (part == "backlog" and node.held):
        return visit.link("worklist", uri=node.name)
    return visit.link("handlers", name=node.name)


routes = [page("/flowchart", _show), page("/flowchart.css", _styles)]
