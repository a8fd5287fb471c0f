"""Timing rivals in turns, and printing the ratios."""

import math
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from support import BUILD, IMGPRE

WORK = BUILD / "bench"
OUT = WORK / "out"


def command(*words, statuses=(0,)):
    """A contestant that is a whole process."""
    words = [str(word) for word in words]

    def contestant():
        status = subprocess.run(words, check=False, stdout=subprocess.DEVNULL).returncode
        if status not in statuses:
            raise SystemExit(f"{' '.join(words[:6])} ended with status {status}")

    return contestant


def imgpre(line, *more, jobs=1):
    statuses = (0, 3) if line.startswith("check") else (0,)
    return command(IMGPRE, *line.split(), *more, "-q", "-j", jobs, statuses=statuses)


def empty_output():
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def race(*contestants, rounds=9, before=empty_output):
    """The best time of each, in seconds. Taking turns spreads a noisy machine's bad moments."""
    best = [math.inf] * len(contestants)
    for _ in range(rounds):
        for index, contestant in enumerate(contestants):
            if before:
                before()
            started = time.perf_counter()
            contestant()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def folder_size(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("[!.]*") if path.is_file())


@dataclass
class Table:
    """Prints Markdown, a row as soon as it is measured."""

    only: str
    title: str = ""
    has_header: bool = False
    missed: list = field(default_factory=list)

    def section(self, title):
        self.title, self.has_header = title, False

    def wants(self, job):
        return self.only.lower() in f"{self.title} {job}".lower()

    def line(self, job, *cells, is_met=True):
        if not self.has_header:
            print(f"\n### {self.title}\n\n| Job | Peer | imgpre | Peer's | Result | Target |")
            print("|---|---|--:|--:|---|---|")
            self.has_header = True
        if not is_met:
            self.missed.append(job)
        print(
            "| " + " | ".join([job, *cells]) + ("" if is_met else ", **missed**") + " |", flush=True
        )

    def speed(self, job, peer, ours, theirs, at_least=None):
        ratio = theirs / ours
        cells = [milliseconds(ours), milliseconds(theirs), f"{ratio:.2f}x its speed"]
        target = f"{at_least}x" if at_least else ""
        self.line(job, peer, *cells, target, is_met=ratio >= (at_least or 0))
        return ratio

    def cost(self, job, peer, ours, theirs, at_most=None):
        ratio = ours / theirs
        cells = [milliseconds(ours), milliseconds(theirs), f"{ratio:.2f}x its time"]
        target = f"at most {at_most}x" if at_most else ""
        self.line(job, peer, *cells, target, is_met=ratio <= (at_most or math.inf))

    def fact(self, job, result, target="", is_met=True):
        self.line(job, "", "", "", result, target, is_met=is_met)


def milliseconds(seconds):
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 2}f} ms"
