"""Searches and sets an alert with mcp 1.x: python old_client.py URL TOKEN SKU"""

import asyncio
import json
import sys

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult


async def main(url, token, sku):
    questions = []

    async def agree(context, params):
        questions.append(params.message)
        return ElicitResult(action="accept", content={"confirm": True})

    async with (
        httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as web,
        streamable_http_client(url, http_client=web) as (read, write, _),
        ClientSession(read, write, elicitation_callback=agree) as session,
    ):
        await session.initialize()
        found = (await session.call_tool("search_products", {"query": "jacket"})).structuredContent
        alert = (await session.call_tool("create_back_in_stock_alert", {"sku": sku})).structuredContent
    print(json.dumps({"found": found, "alert": alert, "questions": questions}))


asyncio.run(main(*sys.argv[1:]))
