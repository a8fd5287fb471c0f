"""Made-up pages of many layouts, and what scanners do to them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PROSE = (
    "the of and a to in is that it was for on are as with his they at be this from have or by "
    "one had not but what all were when we there can an your which their said if do will each "
    "about how up out them then she many some so these would other into has more her two like "
    "paper machine question figure through people judge quickly morning village 1984 320"
)
WORDS = PROSE.split()
LAYOUTS = ["text", "sparse", "line", "columns", "table", "figure"]


class Page:
    """Black on white, in a font that is `size` pixels high; Pillow's small one by default."""

    def __init__(self, font=None, size=11, seed=0):
        self.font, self.size = font or ImageFont.load_default(), size
        self.rng = np.random.default_rng(seed)
        self.image = Image.new("L", (60 * size, 84 * size), 255)
        self.draw = ImageDraw.Draw(self.image)
        self.words = []

    def write(self, left, top, width, lines, pitch=1.4):
        """In units of the font's size."""
        for line in range(lines):
            words = []
            while True:
                longer = [*words, self.rng.choice(WORDS)]
                if self.draw.textlength(" ".join(longer), self.font) > width * self.size:
                    break
                words = longer
            place = (round(left * self.size), round((top + line * pitch) * self.size))
            self.draw.text(place, " ".join(words), 0, self.font)
            self.words += words

    def rule(self, *ends):
        self.draw.line([end * self.size for end in ends], 0, max(self.size // 12, 1))

    def lay_out(self, layout, picture=None):
        if layout == "text":
            self.write(9, 10, 42, 46)
        elif layout == "sparse":
            self.write(9, 14, 16, 3)
            self.write(30, 60, 18, 1)
        elif layout == "line":
            self.write(16, 30, 28, 1)
        elif layout == "columns":
            for column in range(3):
                self.write(8 + 15 * column, 10 + 0.3 * column, 13.5, 46)
        elif layout == "table":
            for row in range(15):
                self.rule(9, 14 + 3 * row, 51, 14 + 3 * row)
            for column in range(7):
                self.rule(9 + 7 * column, 14, 9 + 7 * column, 56)
            for column in range(6):
                self.write(10 + 7 * column, 15, 5, 14, 3)
        else:
            picture = picture or Image.effect_mandelbrot((300, 300), (-2, -1.5, 1, 1.5), 50)
            box = [side * self.size for side in (42, 44, 9, 10)]
            self.image.paste(picture.convert("L").resize(box[:2]), box[2:])
            self.write(9, 56, 42, 8)
        return self


def scan(image, degrees, paper=255, ink=0, bed=None, border=0, grain=0, specks=0, seed=0):
    """Gray bytes of a page that lay turned anticlockwise, on a lid of the paper's gray or `bed`."""
    rng = np.random.default_rng(seed)
    toned = image.point(lambda level: round(ink + level * (paper - ink) / 255))
    turned = toned.rotate(degrees, Image.BICUBIC, fillcolor=paper if bed is None else bed)
    pixels = np.array(turned)
    if border:
        pixels[:border] = pixels[-border // 3 :] = pixels[:, :border] = 15
    if grain:
        noisy = pixels + grain * rng.standard_normal(pixels.shape, np.float32)
        pixels = np.clip(noisy, 0, 255).astype(np.uint8)
    pixels.ravel()[rng.integers(0, pixels.size, int(specks * pixels.size))] = ink
    return pixels
