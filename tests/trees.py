"""Small folders of images for the command-line tests."""

import io
import re
import tarfile

import numpy as np
from PIL import Image

from support import noise


def save(path, pixels=None, seed=0, **options):
    """Writes an image, by default a little noise, and returns its pixels."""
    pixels = noise(12, 9, seed=seed) if pixels is None else pixels
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return pixels


def load(source):
    return np.asarray(Image.open(io.BytesIO(source) if isinstance(source, bytes) else source))


def make_classes(folder, count=6, size=(12, 9)):
    """cat/00.png, dog/01.png and so on. Returns their pixels by name, in bytewise order."""
    names = sorted(f"{('cat', 'dog')[i % 2]}/{i:02}.png" for i in range(count))
    return {name: save(folder / name, noise(*size, seed=i)) for i, name in enumerate(names)}


def snapshot(folder):
    """Every file below a folder, hidden ones too, with its bytes."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def unstamped(folder):
    """The same, without the hash by which a sidecar tells copies of its inputs apart."""
    stamp = re.compile(rb'"stamp": "\w+"')
    return {name: stamp.sub(b"", data) for name, data in snapshot(folder).items()}


def visible(folder):
    return [name for name in snapshot(folder) if not name.split("/")[-1].startswith(".")]


def make_tar(members, compression="", **options):
    """The bytes of a tar. Each name maps to its bytes, or to a link's TarInfo."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=f"w:{compression}", **options) as archive:
        for name, data in members.items():
            is_link = isinstance(data, tarfile.TarInfo)
            member = data if is_link else tarfile.TarInfo()
            member.name, member.size = name, 0 if is_link else len(data)
            archive.addfile(member, None if is_link else io.BytesIO(data))
    return stream.getvalue()


def read_tar(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}
