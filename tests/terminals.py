"""Running imgpre with a terminal for its standard output."""

import contextlib
import os
import pty
import subprocess
import termios

from support import IMGPRE


def on_terminal(*args, columns=80, **env):
    """What it prints, without colour unless NO_COLOR is given as empty."""
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **env}
    chunks = []
    with subprocess.Popen([IMGPRE, "-q", *map(str, args)], stdout=writer, env=env) as process:
        os.close(writer)
        with contextlib.suppress(OSError):
            while chunk := os.read(reader, 65536):
                chunks.append(chunk)
    os.close(reader)
    assert process.returncode in (0, 3)
    return b"".join(chunks).decode().replace("\r\n", "\n")
