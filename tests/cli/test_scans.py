"""The recipes for scans, on speckled, unevenly lit, skewed and blank pages."""

import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from image_files import need_format, saved
from paged_files import paged
from scanned_pages import scan
from support import ROOT, apply, run

RECIPE = re.search(r"^imgpre (.*threshold.*) scans/", (ROOT / "README.md").read_text(), re.M)[1]
SAMPLES = ROOT / "samples"
WORDS = re.search(r'PAGE_TEXT = """(.*?)"""', (SAMPLES / "make_images.py").read_text(), re.S)[1]


def soiled(page, noise, specks):
    rng = np.random.default_rng(0)
    page = page + rng.normal(0, noise, page.shape)
    chance = rng.random(page.shape)
    page[chance < specks / 2], page[chance > 1 - specks / 2] = 0, 255
    return page.clip(0, 255).astype(np.uint8)


def share_of_words_read(file, pages=1):
    command = ["tesseract", "-", "-", "--psm", "6", "-c", "tessedit_do_invert=0"]
    text = subprocess.run(command, input=file, capture_output=True, check=True).stdout
    words = Counter(WORDS.split() * pages)
    return sum((words & Counter(text.decode().split())).values()) / sum(words.values())


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
@pytest.mark.parametrize("number, noise, specks", [(1, 0, 0), (2, 5, 0.03)])
def test_tesseract_reads_the_result(number, noise, specks, monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    lit = Image.open(SAMPLES / f"images/scans/{number}.png")
    page = soiled(np.asarray(lit.resize((2 * lit.width, 2 * lit.height))), noise, specks)
    assert share_of_words_read(saved(page, "PNG")) < 0.8
    assert share_of_words_read(saved(apply(RECIPE, page), "PNG")) > 0.95


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_tesseract_reads_a_straightened_document(monkeypatch):
    need_format("tiff")
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    manual = (ROOT / "man/imgpre-recipes.7").read_text().replace("\\-", "-")
    recipe = re.search(r"^\$ imgpre (deskew.*) document.tif", manual, re.M)[1]
    lit = Image.open(SAMPLES / "images/scans/1.png")
    clean = apply(RECIPE, np.asarray(lit.resize((3 * lit.width, 3 * lit.height))))
    page = Image.fromarray(np.pad(clean, 150, constant_values=255))
    skewed = paged([scan(page, degrees) > 127 for degrees in (-12, 9)], compression="group4")
    straight = run(*recipe.split(), "-f", "tiff", stdin=skewed).stdout
    assert len(straight) <= len(skewed)
    assert share_of_words_read(straight, 2) > 0.95


@pytest.mark.parametrize("shadow, noise, specks", [(1, 2, 0), (0.35, 5, 0), (0.4, 8, 0.05)])
def test_a_blank_page_stays_white(shadow, noise, specks):
    paper = np.tile(235 * np.linspace(1, shadow, 600), (400, 1))
    assert np.mean(apply(RECIPE, soiled(paper, noise, specks)) == 0) < 1e-4
