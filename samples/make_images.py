"""Draws the pictures in samples/images: landscapes with masks and boxes, and unevenly lit pages."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Floats = NDArray[np.float64]
Colour = tuple[int, int, int]

FOLDER = Path(__file__).parent / "images"
SIZES = [(480, 360), (360, 450), (512, 288), (400, 400)]
OVERSAMPLING = 3

SKY, SUN, MOUNTAIN, MEADOW, HOUSE, TREE = range(6)
OBJECT_NAMES = {SUN: "sun", HOUSE: "house", TREE: "tree"}
PALETTE = [110, 170, 230, 250, 210, 60, 130, 120, 140, 110, 190, 90, 200, 70, 60, 20, 90, 50]

# The sky at the top and at the horizon, the sun, and the light that falls on the land.
SCENES: dict[str, tuple[Colour, Colour, Colour, Colour]] = {
    "day": ((50, 115, 205), (205, 228, 245), (255, 250, 215), (255, 255, 250)),
    "dusk": ((55, 50, 115), (252, 160, 85), (255, 225, 150), (235, 175, 150)),
    "night": ((6, 10, 38), (45, 62, 110), (228, 232, 240), (80, 95, 150)),
}

PAGE_TEXT = """A page under a desk lamp

One corner of this page is bright and
the far one lies in shadow, so no single
threshold can tell the ink from the paper.

Divide it by its own background first:
then the paper is white from edge to edge,
and every letter stands out. 0123456789"""


def clouds(rng: np.random.Generator, size: tuple[int, int], cells: int) -> Floats:
    """Smooth noise around zero, with detail at several scales."""
    total = np.zeros(size[::-1])
    for octave in range(5):
        coarse = rng.normal(size=(cells << octave, cells << octave)).astype(np.float32)
        smooth = Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)
        total += np.asarray(smooth) * 0.55**octave
    return total


def ridge(rng: np.random.Generator, size: tuple[int, int], level: float, rough: float) -> Floats:
    """The row at which the land begins, for each column."""
    profile: Floats = clouds(rng, (size[0], 1), 4)[0]
    return size[1] * (level + rough * profile / float(np.abs(profile).max()))


class Canvas:
    """A picture and its labels, painted together."""

    def __init__(self, pixels: Floats, labels: NDArray[np.uint8], light: Floats) -> None:
        self.picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        self.mask = Image.fromarray(labels)
        self.light = light
        self.objects: list[tuple[int, Floats]] = []  # each one's label, and its outermost points

    def polygon(self, points: Floats, colour: Colour, label: int, glows: bool = False) -> None:
        corners = [(float(x), float(y)) for x, y in points]
        lit = colour if glows else tuple(int(value) for value in self.light * colour)
        ImageDraw.Draw(self.picture).polygon(corners, lit)
        ImageDraw.Draw(self.mask).polygon(corners, label)


def box(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def paint_house(canvas: Canvas, foot: Floats, unit: float) -> None:
    roof = np.array([(-1.25, -1.1), (-0.8, -1.85), (0.8, -1.85), (1.25, -1.1)])
    canvas.polygon(foot + unit * box(0.35, -2.1, 0.6, -1.5), (120, 105, 100), HOUSE)
    canvas.polygon(foot + unit * box(-1, -1.1, 1, 0), (238, 228, 205), HOUSE)
    canvas.polygon(foot + unit * roof, (178, 52, 42), HOUSE)
    canvas.objects.append((HOUSE, foot + unit * box(-1.25, -2.1, 1.25, 0)))
    canvas.polygon(foot + unit * box(-0.17, -0.75, 0.17, 0), (40, 75, 120), HOUSE)
    for left in (-0.78, 0.4):
        canvas.polygon(
            foot + unit * box(left, -0.8, left + 0.38, -0.4), (250, 200, 90), HOUSE, True
        )
    for post in np.arange(1.2, 3.4, 0.22):
        canvas.polygon(foot + unit * box(post, -0.42, post + 0.09, 0), (240, 240, 235), HOUSE)


def paint_tree(canvas: Canvas, foot: Floats, unit: float, green: int) -> None:
    canvas.polygon(foot + unit * box(-0.08, -0.4, 0.08, 0), (80, 55, 35), TREE)
    canvas.objects.append((TREE, foot + unit * box(-0.6, -2.25, 0.6, 0)))
    for tier in range(4):
        half, base = 0.6 - 0.12 * tier, -0.3 - 0.4 * tier
        boughs = np.array([(-half, base), (0, base - 0.75), (half, base)])
        canvas.polygon(foot + unit * boughs, (22, green + 9 * tier, 48), TREE)


def landscape(rng: np.random.Generator, scene: str, size: tuple[int, int]) -> Canvas:
    zenith, horizon, sun, light = (np.array(colour, float) for colour in SCENES[scene])
    width, height = size
    y, x = np.indices((height, width))

    pixels = zenith + (horizon - zenith) * (y / height / 0.55).clip(0, 1)[..., None]
    pixels += (light - pixels) * (0.3 * clouds(rng, size, 3) - 0.1).clip(0, 0.7)[..., None]
    distance = np.hypot(x - width * rng.uniform(0.2, 0.8), y - height * 0.2) / (0.07 * height)
    pixels += (sun - pixels) * np.where(distance < 1, 1, 0.55 / (0.1 + distance))[..., None]
    labels = np.where(distance < 1, SUN, SKY).astype(np.uint8)

    for level, rough, colour, label in [
        (0.42, 0.13, (138, 148, 178), MOUNTAIN),
        (0.55, 0.08, (84, 104, 128), MOUNTAIN),
        (0.70, 0.03, (104, 158, 66), MEADOW),
    ]:
        land = y > ridge(rng, size, level, rough)
        shade = 1 + 0.09 * clouds(rng, size, 10)[..., None]
        pixels[land] = (shade * colour * light / 255)[land]
        labels[land] = label

    canvas = Canvas(pixels, labels, light / 255)
    canvas.objects.append((SUN, np.argwhere(labels == SUN)[:, ::-1].astype(float)))
    for depth in np.linspace(0.74, 0.84, 7):
        foot = np.array([rng.uniform(0, width), depth * height])
        paint_tree(canvas, foot, (depth - 0.62) * 0.6 * height, int(rng.integers(70, 110)))
    paint_house(canvas, np.array([rng.uniform(0.3, 0.5) * width, 0.92 * height]), 0.12 * width)
    return canvas


def yolo_lines(canvas: Canvas) -> str:
    lines = ""
    for label, points in canvas.objects:
        shares = (points / canvas.picture.size).clip(0, 1)
        low, high = shares.min(0), shares.max(0)
        numbers = " ".join(f"{number:.4f}" for number in [*(low + high) / 2, *high - low])
        lines += f"{list(OBJECT_NAMES).index(label)} {numbers}\n"
    return lines


def lamp(size: tuple[int, int], corner: int) -> Floats:
    y, x = np.indices(size[::-1])
    falloff: Floats = 1 / (1 + 2.2 * (np.hypot(x - corner * size[0], y) / size[0]) ** 2)
    return falloff


def page(rng: np.random.Generator, corner: int) -> Image.Image:
    size = SIZES[0]
    paper = Image.new("L", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), 240)
    font = ImageFont.load_default(22 * OVERSAMPLING)
    ImageDraw.Draw(paper).multiline_text((90, 90), PAGE_TEXT, 45, font, spacing=36, stroke_width=1)
    lit = np.asarray(paper.reduce(OVERSAMPLING)) * lamp(size, corner)
    return Image.fromarray((lit + rng.normal(0, 1, lit.shape)).clip(0, 255).astype(np.uint8))


def place(name: str) -> Path:
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    return FOLDER / name


def main() -> None:
    rng = np.random.default_rng(4)
    for scene in SCENES:
        for number, (width, height) in enumerate(SIZES, 1):
            canvas = landscape(rng, scene, (width * OVERSAMPLING, height * OVERSAMPLING))
            photo = canvas.picture.reduce(OVERSAMPLING)
            photo.save(place(f"photos/{scene}/{number}.jpg"), quality=88)
            mask = canvas.mask.resize(photo.size, Image.Resampling.NEAREST)
            mask.putpalette(PALETTE)
            mask.save(place(f"masks/{scene}/{number}.png"))
            place(f"labels/{scene}/{number}.txt").write_text(yolo_lines(canvas))
    place("labels/classes.txt").write_text("\n".join(OBJECT_NAMES.values()) + "\n")

    for corner in (0, 1):
        page(rng, corner).save(place(f"scans/{corner + 1}.png"), optimize=True)
    sharp = Image.open(FOLDER / "photos/day/1.jpg").convert("L")
    sharp.filter(ImageFilter.GaussianBlur(2)).save(place("blurred.png"), optimize=True)
    Image.fromarray((240 * lamp(SIZES[0], 0)).astype(np.uint8)).save(place("flat.png"))
    Image.new("L", SIZES[0], 2).save(place("dark.png"))
    place("curve.csv").write_text("in,out\n0,0\n64,40\n192,215\n255,255\n")


if __name__ == "__main__":
    main()
