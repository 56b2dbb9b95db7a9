"""A stand-in for Prolific's API on loopback, with the quirks that its documentation describes."""

import json
import re
import time
from collections import defaultdict
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import sqrt
from threading import Thread
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

TOKEN = "a-token-for-the-mock"
GONE = ("RETURNED", "TIMED-OUT", "REJECTED")
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "AWAITING REVIEW",
    ("PAUSED", "STOP"): "AWAITING REVIEW",
}


class Refusal(Exception):
    pass


def require(condition, detail, status=400):
    if not condition:
        raise Refusal(status, detail)


@contextmanager
def serving(handler, tls=None):
    """Yields the port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


class MockProlific:
    """`faults[name]` lists what goes wrong with the next calls to the endpoint of that name:
    "down", "garbage", "refuse", "slow" or a status in place of the work, or "drop" after it."""

    def __init__(self):
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.faults = defaultdict(list)
        self.calls = []
        self.bonus_scale = 100
        self._in_background = []

    # What participants and time do.

    def accept(self, study, participant, child=False):
        """Takes a place, and returns the parameters that Prolific would put in the study's URL."""
        assert self.studies[study]["status"] == "ACTIVE"
        assert len(self._taken(study)) < self.studies[study]["total_available_places"]
        session, study_id = uuid4().hex, f"{study}-child" if child else study
        self.submissions[session] = {
            "id": session,
            "participant": participant,
            "study_id": study_id,
            "parent_study_id": study if child else None,
            "status": "ACTIVE",
            "entered_code": None,
            "bonus_payments": [],
        }
        return {"PROLIFIC_PID": participant, "STUDY_ID": study_id, "SESSION_ID": session}

    def finish(self, parameters, code):
        submission = self.submissions[parameters["SESSION_ID"]]
        submission |= {"status": "AWAITING REVIEW", "entered_code": code}
        study = self.studies[submission["parent_study_id"] or submission["study_id"]]
        done = [each for each in self._taken(study["id"]) if each["status"] != "ACTIVE"]
        if len(done) >= study["total_available_places"]:
            study["status"] = "AWAITING REVIEW"

    def catch_up(self):
        """Carries out the approvals and payments that have only been started."""
        while self._in_background:
            self._in_background.pop(0)()

    # The endpoints.

    def list_studies(self, query):
        return self._page(list(self.studies.values()), query)

    def create_study(self, body):
        needed = "name description external_study_url prolific_id_option completion_codes reward"
        require(all(body.get(name) for name in needed.split()), "A required field is missing.")
        require(isinstance(body["reward"], int), "The reward is in cents.")
        minutes = body["estimated_completion_time"]
        require(body["maximum_allowed_time"] >= 2 + 2 * minutes + 2 * sqrt(minutes), "Too short.")
        require("{{%SESSION_ID%}}" in body["external_study_url"], "No placeholders.")
        study = body | {"id": uuid4().hex, "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study

    def get_study(self, study, query):
        require(study in self.studies, "No such study.", 404)
        return self.studies[study]

    def update_study(self, study, body):
        found = self.studies[study]
        if found["status"] != "UNPUBLISHED":
            require(body.keys() == {"total_available_places"}, "The study is published.")
            require(body["total_available_places"] >= found["total_available_places"], "Fewer.")
            if found["status"] in ("AWAITING REVIEW", "COMPLETED"):
                found["status"] = "ACTIVE"
        found |= body
        return found

    def move_study(self, study, body):
        found = self.studies[study]
        require((found["status"], body["action"]) in TRANSITIONS, "Not from this status.")
        found["status"] = TRANSITIONS[found["status"], body["action"]]
        return found

    def list_submissions(self, query):
        rows = [
            {
                "id": each["id"],
                "participant_id": each["participant"],
                "study_code": each["entered_code"],
                "status": each["status"],
                "ip": "192.0.2.1",
            }
            for each in self._of(query["study"])
        ]
        return self._page(rows, query)

    def get_submission(self, submission, query):
        require(submission in self.submissions, "No such submission.", 404)
        return self.submissions[submission]

    def move_submission(self, submission, body):
        if body["action"] == "APPROVE":
            require(self.submissions[submission]["status"] != "ACTIVE", "Still at work.")
            self.submissions[submission]["status"] = "APPROVED"
            return self.submissions[submission]
        require(body["action"] == "REJECT" and body["rejection_category"], "No category.")
        require(len(body["message"]) >= 100, "The message is too short.")
        require(
            self.submissions[submission]["status"] in ("AWAITING REVIEW", "REJECTED"), "Not now."
        )
        self.submissions[submission]["status"] = "REJECTED"
        return self.submissions[submission]

    def request_return(self, submission, body):
        self.submissions[submission]["return_requested"] = body["request_return_reasons"]
        return self.submissions[submission]

    def bulk_approve(self, body):
        chosen = [self.submissions[each] for each in body["submission_ids"]]
        require(len(chosen) <= 1000, "Too many.")
        require(all(each["status"] != "ACTIVE" for each in chosen), "Still at work.")
        self._in_background.append(lambda: [each.update(status="APPROVED") for each in chosen])
        return "The request to bulk approve has been made successfully."

    def prepare_bonuses(self, body):
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        require(len(lines) <= 200 and body["study_id"] in self.studies, "Too many.")
        batch = uuid4().hex
        self.batches[batch] = {
            who: int(Decimal(amount) * self.bonus_scale) for who, amount in lines
        }
        return {"id": batch, "amount": sum(self.batches[batch].values())}

    def pay_bonuses(self, batch, body):
        def pay():
            for who, amount in self.batches[batch].items():
                self.submissions[who]["bonus_payments"].append(amount)

        self._in_background.append(pay)

    ROUTES = {
        "GET studies/": list_studies,
        "POST studies/": create_study,
        "GET studies/([^/]+)/": get_study,
        "PATCH studies/([^/]+)/": update_study,
        "POST studies/([^/]+)/transition/": move_study,
        "GET submissions/": list_submissions,
        "GET submissions/([^/]+)/": get_submission,
        "POST submissions/([^/]+)/transition/": move_submission,
        "POST submissions/([^/]+)/request-return/": request_return,
        "POST submissions/bulk-approve/": bulk_approve,
        "POST submissions/bonus-payments/": prepare_bonuses,
        "POST bulk-bonus-payments/([^/]+)/pay/": pay_bonuses,
    }

    def _of(self, study):
        everyone = self.submissions.values()
        return [each for each in everyone if study in (each["study_id"], each["parent_study_id"])]

    def _taken(self, study):
        return [each for each in self._of(study) if each["status"] not in GONE]

    def _page(self, rows, query):
        """A full last page still links to a next one, which is a 404."""
        size, number = int(query["page_size"]), int(query["page"])
        results = rows[(number - 1) * size : number * size]
        require(results or number == 1, "Invalid page.", 404)
        href = f"?page={number + 1}" if len(results) == size else None
        return {"results": results, "_links": {"next": {"href": href}}}

    def reply(self, method, url, token, body):
        """A status and a body, or None for a dropped connection."""
        parts = urlsplit(url)
        asked = f"{method} {parts.path.removeprefix('/api/v1/')}"
        routes = ((re.fullmatch(route, asked), each) for route, each in self.ROUTES.items())
        match, endpoint = next(((m, each) for m, each in routes if m), (None, None))
        if token != f"Token {TOKEN}":
            return 401, json.dumps({"message": "Unauthorized", "detail": f"{token} is not valid."})
        if not match:
            return 404, "<h1>Not found</h1>"
        self.calls.append(endpoint.__name__)
        faults = self.faults[endpoint.__name__]
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            return fault, "{}"
        if fault == "slow":
            time.sleep(0.5)
            return None
        if fault in ("down", "garbage"):
            return 502 if fault == "down" else 200, "<html>Bad gateway</html>"
        try:
            require(fault != "refuse", "Insufficient funds.")
            data = dict(parse_qsl(parts.query)) if method == "GET" else json.loads(body or "{}")
            result = endpoint(self, *map(unquote, match.groups()), data)
        except Refusal as refusal:
            status, detail = refusal.args
            error = {"status": status, "error_code": 140001, "title": "Error", "detail": detail}
            return status, json.dumps({"error": error})
        if fault == "drop":
            return None
        return (202, "") if result is None else (200, json.dumps(result))

    def handler(self):
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if reply := mock.reply(
                    self.command, self.path, self.headers["Authorization"], body
                ):
                    self.send_response(reply[0])
                    self.send_header("Content-Length", str(len(reply[1])))
                    self.end_headers()
                    self.wfile.write(reply[1].encode())

            do_GET = do_POST = do_PATCH = respond

            def log_message(self, *_):
                pass

        return Handler


@contextmanager
def mock_prolific(settings):
    mock = MockProlific()
    with serving(mock.handler()) as port:
        settings.PROLIFIC_URL, settings.PROLIFIC_TOKEN = f"http://127.0.0.1:{port}/api/v1/", TOKEN
        yield mock
