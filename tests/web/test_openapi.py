import asyncio
from subprocess import PIPE, STDOUT

from postroom import RoutingSlip
from tests.web.shop import Parcel, weigh

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


async def test_the_document_has_what_is_exposed(ann):
    document = (await ann.get("/openapi.json")).json()
    commands = [path for path in document["paths"] if path.startswith("/commands/")]
    assert commands == ["/commands/Order", "/commands/shop%2Fmisbehave%20%C3%A9"]
    schemas = document["components"]["schemas"]
    assert schemas["Order"]["required"] == ["price"]
    assert {"Paid", "Total"} <= schemas.keys()
    assert not {"Private", "Audited"} & schemas.keys()


async def test_schemathesis_finds_no_server_error(bus, base, spawn, tmp_path):
    await bus.slips.start(Parcel(1), RoutingSlip([weigh]))
    options = {
        "--header": "Authorization: Bearer root-secret",
        "--checks": CHECKS,
        "--exclude-operation-id": "stream_events",  # it has no end
        "--phases": "fuzzing",
        "--max-examples": 6,
        "--seed": 6,
        "--suppress-health-check": "all",
    }
    command = [
        "-m",
        "schemathesis.cli",
        "run",
        f"{base}/openapi.json",
        *(f"{k}={v}" for k, v in options.items()),
    ]
    run = spawn(*command, env={"NO_PROXY": "127.0.0.1"}, cwd=tmp_path, stdout=PIPE, stderr=STDOUT)
    output, _ = await asyncio.to_thread(run.communicate)
    assert run.returncode == 0, output
    assert "Tested: 14" in output, output
