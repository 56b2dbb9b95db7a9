"""Log lines with the secrets taken out."""

import logging
import re

_SECRETS = [
    # The password in a database's or a broker's URL.
    re.compile(r"(?<=://)[^/@\s]*:[^/@\s]*(?=@)"),
    # The token in a sign-in link, an entry link or a question's address.
    re.compile(r"(?<=/sign-in/)[\w-]+"),
    re.compile(r"(?<=\s/p/)\S+"),
]


class DiscreetFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in _SECRETS:
            line = secret.sub("…", line)
        return line
