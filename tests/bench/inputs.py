"""The files that the benchmarks run on. Large ones are mosaics of the photos, made once."""

import hashlib
import itertools
import os
from functools import cached_property

import numpy as np
from PIL import Image

from support import DATA, ROOT
from timing import WORK

Image.MAX_IMAGE_PIXELS = None


def is_sound_jpeg(path):
    try:
        with Image.open(path) as image:
            image.load()
            return image.format == "JPEG" and image.mode in ("L", "RGB")
    except OSError:
        return False


class Inputs:
    def __init__(self, folder):
        shared = DATA / "photos"
        self.origin = folder or (shared if shared.is_dir() else ROOT / "samples/images/photos")
        self.cache = WORK / hashlib.sha256(bytes(self.origin.resolve())).hexdigest()[:12]

    @cached_property
    def files(self):
        """Every peer must be able to read every file, so the sound JPEGs get a folder of links."""
        paths = [p for p in sorted(self.origin.rglob("*")) if p.is_file() and is_sound_jpeg(p)]
        if not paths:
            raise SystemExit(f"{self.origin} holds no JPEG photos")
        self.photos_folder.mkdir(parents=True, exist_ok=True)
        for old in self.photos_folder.iterdir():
            old.unlink()
        links = [self.photos_folder / f"{index:06}.jpg" for index in range(len(paths))]
        for path, link in zip(paths, links, strict=True):
            link.symlink_to(path.resolve())
        return links

    @property
    def photos_folder(self):
        return self.cache / "photos"

    @property
    def photos(self):
        return self.files[0].parent

    def mosaic(self, width, height, skip=0):
        """Photos at their own resolution, so that the detail is real."""
        sheet = Image.new("RGB", (width, height))
        sources = itertools.islice(itertools.cycle(self.files), skip, None)
        for top in range(0, height, 256):
            left = 0
            while left < width:
                with Image.open(next(sources)) as photo:
                    sheet.paste(photo.convert("RGB").crop((0, 0, photo.width, 256)), (left, top))
                    left += photo.width
        return sheet

    def large_jpeg(self, width, height, skip=0):
        path = self.cache / f"{width}x{height}" / f"{skip}.jpg"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self.mosaic(width, height, skip).save(path, quality=90)
        return path

    @cached_property
    def lossless(self):
        if (DATA / "kodak").is_dir():
            return DATA / "kodak"
        (self.cache / "lossless").mkdir(parents=True, exist_ok=True)
        for index in range(12):
            self.mosaic(768, 512, 4 * index).save(self.cache / f"lossless/{index}.png")
        return self.cache / "lossless"

    def tiny_files(self, count):
        folder = self.cache / f"tiny-{count}"
        for index in range(0 if (folder / ".done").exists() else count):
            path = folder / f"{index // 1000:03}" / f"{index:06}.jpg"
            if index % 1000 == 0:
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(np.asarray(self.mosaic(16, 16))).save(path)
                first = path
            elif not path.exists():
                os.link(first, path)
        (folder / ".done").touch()
        return folder
