"""gallery.py IMGPRE OUTPUT: runs steps on the sample images, and sets the results side by side."""

import io
import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

IMAGES = Path(__file__).parent / "images"
COLUMNS, WIDTH, HEIGHT, CAPTION, GAP = 4, 280, 210, 26, 8

PHOTO, NIGHT, MASK = "photos/day/1.jpg", "photos/night/1.jpg", "masks/day/1.png"
PAGE, BLURRED = "scans/1.png", "blurred.png"

# An empty chain shows the input itself.
TILES = [
    (PHOTO, ""),
    (PHOTO, "crop --center 240 + pad --size 320x240"),
    (PHOTO, "affine --rotate 15 --border reflect"),
    (MASK, "affine --rotate 15 --border reflect --mask"),
    (PHOTO, "gauss -s 4"),
    (PHOTO, "median -k 15"),
    (PHOTO, "sobel"),
    (PHOTO, "canny"),
    (NIGHT, ""),
    (NIGHT, "equalize --clahe --clip 4"),
    (BLURRED, ""),
    (BLURRED, "deconvolve --psf gauss:2"),
    (PAGE, ""),
    (PAGE, "threshold"),
    (PAGE, "median + threshold --sauvola"),
    (PHOTO, "lut --colormap turbo"),
]


def run_tile(imgpre: str, image: str, chain: str) -> Image.Image:
    steps = f"{chain} + " if chain else ""
    command = [imgpre, *f"{steps}resize --fit {WIDTH}x{HEIGHT}".split(), str(IMAGES / image)]
    result = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return Image.open(io.BytesIO(result.stdout)).convert("RGB")


def main(imgpre: str, output: str) -> None:
    step_x, step_y = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new(
        "RGB", (COLUMNS * step_x + GAP, len(TILES) // COLUMNS * step_y + GAP), "white"
    )
    font = ImageFont.load_default(14)
    for index, (image, chain) in enumerate(TILES):
        x, y = GAP + index % COLUMNS * step_x, GAP + index // COLUMNS * step_y
        sheet.paste(run_tile(imgpre, image, chain), (x, y))
        ImageDraw.Draw(sheet).text((x, y + HEIGHT + 4), chain or image, "black", font)
    sheet.save(output, quality=90, subsampling=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
