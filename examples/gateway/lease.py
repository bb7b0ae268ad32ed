#!/usr/bin/env python3
"""Runs a command under a lock, through `locksmithctl serve`. Copy Lease into your own program.

    LOCKSMITH_TOKEN_FILE=secret lease.py NAME COMMAND [ARG...]

It exits with the command's status, or with 75 if the lock stayed busy, 76 if it was lost, and 69
if the gateway gave no verdict. LOCKSMITH_URL and LOCKSMITH_TTL_MILLIS are optional.
"""

import contextlib
import http.client
import json
import os
import pathlib
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.parse
import uuid

URL = urllib.parse.urlsplit(os.environ.get("LOCKSMITH_URL", "http://127.0.0.1:9080"))
TTL_MILLIS = int(os.environ.get("LOCKSMITH_TTL_MILLIS", "10000"))
MARGIN = 0.2  # Seconds in which to stop the work, before the promise runs out.
PAUSE = 0.1
NO_ANSWER = 0


class Busy(Exception):
    """Another holds the lock."""


class Unavailable(Exception):
    """Nothing is known of the lock."""


class Lost(Exception):
    """Another may have held the lock before the work had ended."""


def call(method, path, timeout, body=None, headers=None):
    """Returns the answer's status and its JSON."""
    secret = pathlib.Path(os.environ["LOCKSMITH_TOKEN_FILE"]).read_text("utf-8-sig").strip()
    headers = {"Authorization": f"Bearer {secret}", **(headers or {})}
    connect = http.client.HTTPSConnection if URL.scheme == "https" else http.client.HTTPConnection
    try:
        with contextlib.closing(connect(URL.netloc, timeout=timeout)) as connection:
            connection.request(method, URL.path.rstrip("/") + path, body and json.dumps(body), headers)
            answer = connection.getresponse()
            return answer.status, json.loads(answer.read() or "{}")
    except (OSError, http.client.HTTPException, ValueError) as failure:
        return NO_ANSWER, {"detail": f"no answer from the gateway: {failure}"}


class Lease:
    """Holds a lock for a `with` block. Ask is_held() before each step, and fence with token."""

    def __init__(self, name, wait=60):
        # Retries repeat the key, so a grant whose answer was lost is not taken twice.
        key = {"Idempotency-Key": str(uuid.uuid4())}
        give_up_at = time.monotonic() + wait
        while True:
            sent_at = time.monotonic()
            left = max(0, give_up_at - sent_at)
            terms = {"name": name, "owner": socket.gethostname(), "ttlMillis": TTL_MILLIS}
            terms["waitMillis"] = int(left * 1000)
            status, answer = call("POST", "/v1/leases", left + 10, terms, key)
            if status == 201:
                break
            if status == 409:
                raise Busy(answer["detail"])
            if left == 0 or status not in (NO_ANSWER, 410, 429, 503):
                raise Unavailable(answer.get("detail", status))
            if status == 410:  # That grant has lapsed unseen.
                key = {"Idempotency-Key": str(uuid.uuid4())}
            time.sleep(PAUSE * 5)
        self.token = answer["token"]
        self._path = "/v1/leases/" + answer["id"]
        # The promise counts from the request, however long its answer took to come.
        self._deadline = sent_at + answer["validMillis"] / 1000 - MARGIN
        self._lost = threading.Event()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_renewing, daemon=True).start()

    def is_held(self):
        """Once false, it stays false. It needs no answer from the gateway to turn false."""
        if time.monotonic() >= self._deadline:
            self._lost.set()
        return not self._lost.is_set()

    def _pause(self):
        return max(PAUSE, (self._deadline - time.monotonic()) / 3)

    def _keep_renewing(self):
        while not self._closed.wait(self._pause()) and self.is_held():
            sent_at = time.monotonic()
            status, answer = call("POST", self._path + "/renew", self._pause())
            if status == 200 and self.is_held():
                self._deadline = sent_at + answer["validMillis"] / 1000 - MARGIN
            elif status == 410:
                self._lost.set()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        held = self.is_held()
        self._closed.set()
        # If this gets no answer, the lease lapses by itself.
        status, _ = call("DELETE", self._path, 5)
        if not held or status == 410:
            raise Lost("the lock was lost")


def run(name, command):
    with Lease(name) as lease:
        if not lease.is_held():
            return None  # Leaving the block raises Lost.
        environment = {**os.environ, "LOCKSMITH_TOKEN": str(lease.token)}
        try:
            job = subprocess.Popen(command, env=environment, start_new_session=True)
        except OSError as failure:
            print(f"lease.py: {failure}", file=sys.stderr)
            return 127 if isinstance(failure, FileNotFoundError) else 126
        try:
            while job.poll() is None and lease.is_held():
                time.sleep(0.02)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)
        return job.wait() if job.wait() >= 0 else 128 - job.wait()


if __name__ == "__main__":
    if len(sys.argv) < 3 or "LOCKSMITH_TOKEN_FILE" not in os.environ:
        print(__doc__, file=sys.stderr)
        sys.exit(64)
    for each in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda number, frame: sys.exit(128 + number))
    try:
        sys.exit(run(sys.argv[1], sys.argv[2:]))
    except (Busy, Lost, Unavailable, OSError) as failure:
        print(f"lease.py: {failure}", file=sys.stderr)
        sys.exit({Busy: 75, Lost: 76}.get(type(failure), 69))
