"""Questions of every route through every interface. No question is asked twice unless the line says "cached"."""

import asyncio
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from eval.server import Server
from eval.speed.floor import floor
from eval.speed.timing import each, megabytes, report, seconds
from tieout.client import Client

FIGURES = {
    "en": "revenue,net income,operating cash flow,total assets,total liabilities,inventory,capital expenditure,"
    "cost of sales,operating income,cash and cash equivalents,goodwill,income tax expense,gross margin,net margin,"
    "current ratio,quick ratio,revenue growth,return on assets,free cash flow,debt to equity ratio",
    "zh": "营业收入,净利润,经营活动现金流量净额,总资产,负债合计,存货,营业成本,营业利润,货币资金,销售费用,"
    "管理费用,研发费用,毛利率,净利率,流动比率,速动比率,营业收入同比增长率,资产负债率,应收账款周转率,研发费用率",
}
TEMPLATES = {
    "figure": {"en": "What was {company}'s {figure} in FY{year}?", "zh": "{company}{year}年的{figure}是多少？"},
    "trend": {
        "en": "Show the trend of {company}'s {figure} over the three years to FY{year}",
        "zh": "{company}{figure}近三年的趋势如何？",
    },
    "passage": {
        "en": "Why did {company}'s {figure} change in FY{year}?",
        "zh": "{company}{year}年{figure}变动的原因是什么？",
    },
}


def questions(client: Client, kind: str) -> Iterator[str]:
    reports = {
        (each.company, each.period.year, each.language)
        for each in client.documents()
        if each.kind == "annual" and each.period
    }
    texts = {
        TEMPLATES[kind][language].format(company=company, year=year - back, figure=figure)
        for company, year, language in reports
        for back in (0, 1)
        for figure in FIGURES[language].split(",")
    }
    return iter(random.Random(1).sample(sorted(texts), len(texts)))


async def _over_mcp(url: str, key: str, texts: list[str]) -> list[float]:
    times, http = [], httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60)
    async with http, mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client:
        for text in texts:
            began = time.perf_counter()
            await client.call_tool("ask", {"text": text})
            times.append(time.perf_counter() - began)
    return times


def time_asking(server: Server, workspace: str, large: Path | None) -> None:
    key, temporal = server.key(workspace), server.folder.server().temporal
    client = Client(server.url, key)
    fresh = questions(client, "figure")

    def take(count: int) -> list[str]:
        return list(islice(fresh, count))

    report("first question after start", each(client.ask, take(1)))
    each(client.ask, take(20))
    report("floor: five empty local activities", floor(temporal, 100)[0])
    report("fact or formula, REST", each(client.ask, asked := take(150)))
    report("the same, cached", each(client.ask, asked[:50]))
    report("fact or formula, MCP", asyncio.run(_over_mcp(server.url, key, take(40))))
    for kind in ("trend", "passage"):
        report(f"{kind}, REST", each(client.ask, islice(questions(client, kind), 40)))
    answers = [client.ask(text) for text in take(30)]
    report(
        "follow-up, REST", each(lambda answer: client.ask("And the year before?", conversation_id=answer.id), answers)
    )
    report("search, REST", each(client.search, islice(questions(client, "passage"), 40, 80)))
    cited = [citation for answer in answers for citation in answer.citations if citation.page][:10]
    report("page image", each(lambda c: client.send("GET", f"/v1/documents/{c.document_id}/pages/{c.page}"), cited))
    report("Excel export", each(lambda answer: client.send("GET", f"/v1/questions/{answer.id}/export"), answers))

    print(f"floor at 16 concurrent: {floor(temporal, 320, 16)[1]:.1f} a second")
    with ThreadPoolExecutor(16) as threads:
        batch = take(320)
        rate = len(batch) / seconds(lambda: list(threads.map(client.ask, batch)))
    print(f"questions at 16 concurrent: {rate:.1f} a second")

    report(
        "python -c 'import pandas'",
        each(lambda _: subprocess.run([sys.executable, "-c", "import pandas"], check=True), range(7)),
    )
    report("tieout --help", each(lambda _: server.run("--help"), range(7)))
    report("tieout ask, with a server running", each(lambda text: server.run("ask", text, "-w", workspace), take(7)))
    print(f"memory of the whole stack: {megabytes(server.process.pid):.0f} MB")
    if large:
        uploader, during = server.client("large"), []
        document = uploader.upload(large, wait=0)
        while uploader.document(document.id).reading and (text := next(fresh, None)):
            during += each(client.ask, [text])
        report("fact or formula during a large upload", during)
        uploader.erase(document.id)
