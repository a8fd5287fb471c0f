"""Makes the files of this folder. Run it from tests/, with the peers' Python and PYTHONPATH=."""

import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pyvips

from heif_files import CODED, HEIGHT, WIDTH, scene
from icc_profiles import DISPLAY_P3
from image_files import saved
from phone_photos import XMP, phone_exif, with_segments


def write(name, data):
    (CODED / name).write_bytes(data)


def hevc(pixels, bits):
    planes = pixels if pixels.ndim == 2 else pixels.transpose(2, 0, 1)[[1, 2, 0]]
    layout = "i400" if pixels.ndim == 2 else "i444 --colormatrix gbr"
    options = f"--input-res {WIDTH}x{HEIGHT} --input-depth {bits} -D {bits} --input-csp {layout}"
    options += " --range full --fps 1 --frames 1 --lossless --no-info --input - -o -"
    x265 = [Path(sys.executable).with_name("x265"), *options.split()]
    return subprocess.run(x265, input=planes.tobytes(), capture_output=True, check=True).stdout


for name, channels, bits in [("rgb8", 3, 8), ("rgb10", 3, 10), ("gray8", 1, 8), ("gray10", 1, 10)]:
    pixels = scene(channels, bits)
    write(f"{name}.hevc", hevc(pixels, bits))
    write(f"{name}.avif", imagecodecs.avif_encode(pixels, 100, bitspersample=bits))
    write(f"{name}.jxl", imagecodecs.jpegxl_encode(pixels, lossless=True, bitspersample=bits))

frames = np.stack([scene(4, frame=frame) for frame in range(4)])
write("frames.avif", imagecodecs.avif_encode(frames, 100))
write("frames.jxl", imagecodecs.jpegxl_encode(frames, lossless=True))
write("float.jxl", imagecodecs.jpegxl_encode(scene(2).astype("f4") / 256, lossless=True))

for name, lossless in [("p3.jxl", True), ("p3-lossy.jxl", False)]:
    image = pyvips.Image.new_from_array(scene()).copy(interpretation="srgb")
    image.set_type(pyvips.GValue.blob_type, "icc-profile-data", DISPLAY_P3)
    write(name, image.jxlsave_buffer(lossless=lossless, distance=0.1, keep="icc"))

# A JPEG that is packed again keeps its orientation, and has its metadata in compressed boxes.
jpeg = with_segments(
    saved(scene(), "JPEG", quality=100, subsampling=0),
    (0xE1, b"Exif\0\0" + phone_exif("<")),
    (0xE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP),
)
write("phone.jxl", imagecodecs.jpegxl_encode_jpeg(jpeg))
