import logging

import pytest

from backend.logs import DiscreetFormatter


@pytest.mark.parametrize(
    "message",
    [
        "Cannot connect to redis://:s3cr3t@redis:6379/0",
        "Cannot connect to postgres://blindspotter:s3cr3t@postgres/blindspotter",
        "Internal Server Error: /sign-in/s3cr3t/",
        "Internal Server Error: /p/s3cr3t/",
    ],
)
def test_log_line_keeps_its_cause_and_loses_its_secret(message):
    line = DiscreetFormatter().format(logging.makeLogRecord({"msg": message}))
    assert "s3cr3t" not in line and message[:15] in line
