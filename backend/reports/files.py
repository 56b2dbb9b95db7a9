"""The result files, as streams that `export`, the admin and the API all serve."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from backend.campaigns.results import Results
from backend.reports import answers, page, tables
from backend.reports.coco import coco_of
from backend.reports.spreadsheet import csv_chunks
from backend.reports.summary import SUMMARY, summary_of
from discovery.characterize.results import BLIND_SPOT_COLUMNS, TRIPLE_COLUMNS

CSV, HTML, JSON = "text/csv; charset=utf-8", "text/html; charset=utf-8", "application/json"


@dataclass(frozen=True)
class ResultFile:
    content_type: str
    chunks: Callable[[Results], Iterable[bytes]]


FILES = {
    "report.html": ResultFile(HTML, lambda r: [page.standalone(r).encode()]),
    "summary.json": ResultFile(JSON, lambda r: [SUMMARY.dump_json(summary_of(r), indent=2)]),
    "queries.csv": ResultFile(
        CSV, lambda r: csv_chunks(tables.QUERY_COLUMNS, tables.query_rows(r))
    ),
    "items.csv": ResultFile(CSV, lambda r: csv_chunks(tables.ITEM_COLUMNS, tables.item_rows(r))),
    "blind_spots.csv": ResultFile(
        CSV, lambda r: csv_chunks(BLIND_SPOT_COLUMNS, (spot.row() for spot in r.blind_spots))
    ),
    "triples.csv": ResultFile(
        CSV, lambda r: csv_chunks(TRIPLE_COLUMNS, (triple.row() for triple in r.triples))
    ),
    "answers.csv": ResultFile(
        CSV,
        lambda r: csv_chunks(
            answers.COLUMNS, answers.rows_of(r.campaign, answers.answers_of(r.campaign))
        ),
    ),
    "concepts.coco.json": ResultFile(JSON, lambda r: [json.dumps(coco_of(r)).encode()]),
}


def download(results: Results, name: str) -> StreamingHttpResponse:
    return attachment(name, FILES[name].content_type, FILES[name].chunks(results))


def attachment(name: str, content_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return StreamingHttpResponse(chunks, content_type, headers=headers)
