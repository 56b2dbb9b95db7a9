"""Throw-away PostgreSQL, Redis and S3 servers.

`python -m benchmarks.deployment.services COMMAND…` runs a command with the first two.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import boto3
import psutil
import psycopg
from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.deployment.program import eventually, free_port


def find_program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(debians[-1]) if debians else None)


def kill_tree(process):
    """SIGKILL a process that was started here, with its children."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


class Service:
    PROGRAM = ""
    user = None

    def __init__(self, disk=None):
        self.disk = disk

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="blindspotter-service-", dir=self.disk))
        self.folder.chmod(0o777)
        self.set_up()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def set_up(self):
        pass

    def launch(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [find_program(program), *map(str, arguments)]
            return subprocess.Popen(
                command, cwd=self.folder, user=self.user, stdout=log, stderr=log
            )

    def start(self):
        self.process = self.launch(self.PROGRAM, *self.arguments())
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        kill_tree(self.process)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class Postgres(Service):
    PROGRAM = "postgres"
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None

    @property
    def environment(self):
        return {"DATABASE_URL": f"postgres://blindspotter@127.0.0.1:{self.port}/postgres"}

    def set_up(self):
        options = ("-D", "data", "-U", "blindspotter", "-A", "trust", "-E", "UTF8", "--no-sync")
        assert self.launch("initdb", *options).wait() == 0, (self.folder / "log").read_text()

    def arguments(self):
        return ("-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", self.folder)

    def stop(self):
        """As in a crash: it recovers from its log when it starts again."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.environment["DATABASE_URL"]):
            return True


class Redis(Service):
    PROGRAM = "redis-server"

    @property
    def environment(self):
        return {"REDIS_URL": f"redis://127.0.0.1:{self.port}/0"}

    def arguments(self):
        return ("--port", self.port, "--bind", "127.0.0.1", "--save", "")


class ObjectStore(Service):
    """SeaweedFS, with one bucket."""

    PROGRAM = "weed"
    BUCKET = "blindspotter"

    @property
    def environment(self):
        return {
            "BLINDSPOTTER_S3_BUCKET": self.BUCKET,
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "local",
            "AWS_SECRET_ACCESS_KEY": "local-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def set_up(self):
        keys = '{"accessKey": "local", "secretKey": "local-secret"}'
        identity = f'{{"name": "local", "credentials": [{keys}], "actions": ["Admin"]}}'
        (self.folder / "s3.json").write_text(f'{{"identities": [{identity}]}}')
        self.client = boto3.client(
            "s3",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id="local",
            aws_secret_access_key="local-secret",
            region_name="us-east-1",
        )

    def arguments(self):
        ports = [
            f"-{part}.port{kind}={self.port if (part, kind) == ('s3', '') else free_port()}"
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        ]
        fixed = "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json"
        return (
            *fixed.split(),
            "-master.volumeSizeLimitMB=64",
            "-master.telemetry=false",
            "-s3.port.iceberg=0",
            *ports,
        )

    def answers(self):
        with suppress(BotoCoreError, ClientError):
            return super().answers() and self.client.create_bucket(Bucket=self.BUCKET)

    def names(self):
        return [each["Key"] for each in self.client.list_objects_v2(Bucket=self.BUCKET)["Contents"]]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        environment = os.environ | postgres.environment | redis.environment
        sys.exit(subprocess.call(sys.argv[1:], env=environment))
