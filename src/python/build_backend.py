"""Builds the wheel: pip calls build_wheel, which runs `make wheel`, which runs this as a script."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

METADATA = """\
Metadata-Version: 2.1
Name: imgpre
Version: {version}
Summary: Fast image preprocessing, with the pixels of Pillow, PyTorch and transformers
Requires-Python: >=3.10
Requires-Dist: numpy>=1.22
Classifier: Typing :: Typed
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: imgpre
Root-Is-Purelib: false
Tag: {tag}
"""


class UnsupportedOperation(Exception):
    """The name by which front ends know to build the wheel directly."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the package needs the whole source, which `make dist` packs")


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if not (ROOT / "include" / "imgpre.h").exists():
        sys.exit("src/python builds only inside the whole source of imgpre.")
    build = "build/pip"  # apart from any build of the user's own
    command = ["make", f"-j{os.cpu_count() or 1}", "wheel", f"BUILD={build}"]
    status = subprocess.run([*command, f"PYTHON='{sys.executable}'"], cwd=ROOT).returncode
    if status != 0:
        sys.exit(status)
    (wheel,) = (ROOT / build).glob("*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def pack(library: Path, version: str, folder: Path) -> Path:
    """The same files give the same bytes. ctypes suits any Python, so the tag names none."""
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    info = f"imgpre-{version}.dist-info"
    sources = [*sorted(HERE.glob("imgpre/*.py")), HERE / "imgpre" / "py.typed", library]
    files = {f"imgpre/{path.name}": path.read_bytes() for path in sources}
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    record = "".join(record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    path = folder / f"imgpre-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
