"""Makes calls with the official Python SDK, and prints what came back as JSON.

Usage: sdk_client.py (auto | legacy | sse) URL CALLS ENDLESS_CALL
A call is [tool, arguments]. The endless one is cancelled at its first progress notification.
"""

import json
import sys

import anyio
from mcp import Client
from mcp.client.sse import sse_client


def connect(mode: str, url: str) -> Client:
    return Client(sse_client(url), mode="legacy") if mode == "sse" else Client(url, mode=mode)


async def main(mode: str, url: str, calls: str, endless_call: str) -> None:
    async with connect(mode, url) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(*call) for call in json.loads(calls)]
        progress = []
        with anyio.CancelScope() as scope:

            async def cancel(_done: float, _total: float | None, message: str | None) -> None:
                progress.append(message)
                scope.cancel()

            await client.call_tool(*json.loads(endless_call), progress_callback=cancel)
        report = {
            "version": client.protocol_version,
            "tools": tools,
            "results": [result.model_dump(mode="json", by_alias=True) for result in results],
            "progress": progress,
        }
    print(json.dumps(report))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
