"""The workload in pydantic-evals: an async task, so no threads, and no progress bar or printed table."""
import asyncio
import json
import os
from dataclasses import dataclass

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator

WAIT = float(os.environ.get("WAIT_MS", 0)) / 1000


@dataclass
class Contains(Evaluator):
    def evaluate(self, ctx):
        return ctx.expected_output in ctx.output


async def echo(text):
    if WAIT:
        await asyncio.sleep(WAIT)
    return text


with open("rows.jsonl") as lines:
    cases = [Case(name=r["id"], inputs=r["input"], expected_output=r["expected"]) for r in map(json.loads, lines)]
dataset = Dataset(name="echo", cases=cases, evaluators=[Contains()])
report = dataset.evaluate_sync(echo, progress=False, max_concurrency=int(os.environ["IN_FLIGHT"]))
assert len(report.cases) == len(cases) and report.averages().assertions == 1
