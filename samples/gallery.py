"""gallery.py IMGPRE OUTPUT: runs chains on the sample images, and sets the results side by side."""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

IMAGES = Path(__file__).parent / "images"
COLUMNS, WIDTH, HEIGHT, CAPTION, GAP = 4, 280, 210, 26, 8
BOX_COLOURS = ["#ff8c00", "#00e5ff", "#ffee00"]

PHOTO, DUSK, PAGE = "photos/day/1.jpg", "photos/dusk/1.jpg", "scans/1.png"
BOXES = "--annotations labels/day"

# Each has an input, a chain, and options for its labels. An empty chain shows the input itself.
PANELS = [
    (PHOTO, "", BOXES),
    (PHOTO, "tile --size 240x180", BOXES),
    (PHOTO, "affine --rotate 15 --scale 1.2", BOXES),
    ("masks/day/1.png", "affine --rotate 15 --scale 1.2 --mask", ""),
    (DUSK, "random-crop --size 160x120 --copies 4", ""),
    (PHOTO, "canny", ""),
    (PAGE, "", ""),
    (PAGE, "median + threshold --sauvola", ""),
]


def with_boxes(path: Path, size: tuple[int, int]) -> Image.Image:
    """A result, fitted into `size`, with the boxes that imgpre wrote beside it."""
    picture = ImageOps.contain(Image.open(path).convert("RGB"), size)
    labels = path.with_suffix(".txt")
    for line in labels.read_text().splitlines() if labels.exists() else []:
        label, x, y, width, height = map(float, line.split())
        left, right = (picture.width * (x + side * width) for side in (-0.5, 0.5))
        top, bottom = (picture.height * (y + side * height) for side in (-0.5, 0.5))
        ImageDraw.Draw(picture).rectangle(
            (left, top, right, bottom), outline=BOX_COLOURS[int(label)], width=2
        )
    return picture


def run_panel(imgpre: Path, image: str, chain: str, options: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        words = f"{chain or 'convert'} {options} {image} --quiet -f png".split()
        subprocess.run([imgpre, *words, "-o", f"{folder}/"], cwd=IMAGES, check=True)
        # Reversed, the names of tiles sort by row.
        results = sorted(Path(folder).glob("*.png"), key=lambda path: path.stem.split("_")[::-1])
        side = math.isqrt(len(results))
        step_x, step_y = (WIDTH + GAP // 2) // side, (HEIGHT + GAP // 2) // side
        panel = Image.new("RGB", (WIDTH, HEIGHT), "white")
        for index, path in enumerate(results):
            picture = with_boxes(path, (step_x - GAP // 2, step_y - GAP // 2))
            panel.paste(picture, (index % side * step_x, index // side * step_y))
        return panel


def main(imgpre: str, output: str) -> None:
    step_x, step_y = WIDTH + GAP, HEIGHT + CAPTION + GAP
    size = (COLUMNS * step_x + GAP, len(PANELS) // COLUMNS * step_y + GAP)
    sheet = Image.new("RGB", size, "white")
    font = ImageFont.load_default(14)
    for index, (image, chain, options) in enumerate(PANELS):
        x, y = GAP + index % COLUMNS * step_x, GAP + index // COLUMNS * step_y
        sheet.paste(run_panel(Path(imgpre).resolve(), image, chain, options), (x, y))
        ImageDraw.Draw(sheet).text((x, y + HEIGHT + 4), chain or image, "black", font)
    sheet.save(output, quality=90, subsampling=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
