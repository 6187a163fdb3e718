"""What all these tests need: the release, a safe environment, processes and waiting."""

import os
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

RELEASE = Path(os.environ["FLASHSALE_RELEASE"])

# Below its heading, that file lists the routes that lead off the machine.
if Path("/proc/self/net/route").read_text().splitlines()[1:]:
    raise SystemExit("These tests run only through tests/deploy/run, where nothing can leave loopback.")


def until(what, look, seconds=180):
    """Gives the first value of `look` that is true. A server that is not up yet counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except ConnectionError:
            pass
        time.sleep(0.5)
    raise AssertionError(f"waited in vain for {what}")


def is_listening(port):
    with socket.create_connection(("127.0.0.1", port)):
        return True


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "AWS_EC2_METADATA_DISABLED": "true",
            "SAM_CLI_TELEMETRY": "0",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
        }
        # So that the time running out also stops what the test has started.
        signal.signal(signal.SIGTERM, lambda *_: self.fail("the time ran out"))

    def start(self, name, command, **variables):
        """Runs a server, with all that it starts, until the test ends. Gives the path of its log."""
        log = self.folder / f"{name}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                env=self.environment | variables,
                cwd=self.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self.addCleanup(process.wait)
        self.addCleanup(os.killpg, process.pid, signal.SIGKILL)
        return log

    def run_command(self, command, status=0, **variables):
        """`status` is the exit status to insist on, if any."""
        done = subprocess.run(
            command, env=self.environment | variables, cwd=self.folder, capture_output=True, text=True
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command[:4]}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}")
        return done
