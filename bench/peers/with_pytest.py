"""The workload as a parametrised test."""
import json

import pytest

with open("rows.jsonl") as lines:
    ROWS = [json.loads(line) for line in lines]


@pytest.mark.parametrize("row", ROWS, ids=[row["id"] for row in ROWS])
def test_echo(row):
    assert row["expected"] in row["input"]
