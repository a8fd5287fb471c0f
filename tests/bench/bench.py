"""Measures imgpre beside its peers, and prints the tables of README.md in this folder."""

import argparse
import os
import platform
import re
from pathlib import Path

import cv2
import PIL
import torch
import torchvision

from annotation_jobs import annotation_jobs
from dataset_commands import datasets
from filters import filters
from inputs import Inputs
from jobs import main_job, other_jobs
from loaders import loaders
from operators import operators
from processors import processors
from scans import scans
from steps import steps
from timing import Table, empty_output


def describe_machine():
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    peers = {"torch": torch, "torchvision": torchvision, "OpenCV": cv2, "Pillow": PIL}
    versions = ", ".join(f"{name} {module.__version__}" for name, module in peers.items())
    print(f"{model[1] if model else platform.machine()}, {os.cpu_count()} CPUs; {versions}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="a folder of JPEG photos")
    parser.add_argument("--only", default="", help="measure only what mentions this")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    describe_machine()
    table, inputs = Table(arguments.only), Inputs(arguments.photos)
    for section in [
        main_job,
        other_jobs,
        datasets,
        annotation_jobs,
        loaders,
        processors,
        steps,
        filters,
        scans,
        operators,
    ]:
        section(table, inputs)
    empty_output()
    print(f"\nTargets missed: {'; '.join(table.missed) or 'none'}")


if __name__ == "__main__":
    main()
