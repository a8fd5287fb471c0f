"""Prints the compiler's flags for an op library that this Python's TensorFlow can load."""

import shlex
import sys
from pathlib import Path

import tensorflow as tf

flags = [
    f"-isystem{flag[2:]}" if flag.startswith("-I") else flag
    for flag in tf.sysconfig.get_compile_flags()
]
# conda-forge keeps the headers of Abseil and Protobuf apart from TensorFlow's.
if Path(sys.prefix, "conda-meta").is_dir():
    flags.append(f"-isystem{sys.prefix}/include")
# TensorFlow's releases are built with NDEBUG, on which some of its inline code depends.
flags.append("-DNDEBUG")
# So that the flags change with an upgrade, and make builds again.
flags.append(f"-DBUILT_FOR_TENSORFLOW={tf.__version__}")
print(shlex.join(flags + tf.sysconfig.get_link_flags()))
