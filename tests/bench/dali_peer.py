"""DALI as a contestant. It runs in a process that stays, so that its start is not timed."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

ENVIRONMENT = os.environ.get("IMGPRE_DALI")
NAME = "DALI's CPU pipeline"


def batch_size_for(count):
    """DALI pads its last batch, and this size leaves it the least of that to do."""
    return min(range(16, 65), key=lambda size: -count % size)


@contextmanager
def dali(job, files, threads, batch_size, output=os.devnull):
    """A list of the one contestant, or an empty one without DALI."""
    if not ENVIRONMENT:
        yield []
        return
    python, script = Path(ENVIRONMENT, "bin/python"), Path(__file__).with_name("dali_server.py")
    words = [python, "-I", script, job, str(threads), str(batch_size), output, *files]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, text=True, bufsize=1, **pipes) as server:

        def await_line():
            if not server.stdout.readline():
                raise SystemExit("DALI failed; 'make bench DALI=' leaves it out")

        def contestant():
            server.stdin.write("\n")
            await_line()

        await_line()
        yield [contestant]
