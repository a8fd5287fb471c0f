"""The examples of imgpre-python(3) run, in order, and print what it says."""

import doctest
import re
import shutil
import subprocess
import sys

from support import ROOT

SAMPLES = ROOT / "samples/images"
ESCAPES = {"\\-": "-", "\\(aq": "'", "\\(dq": '"', "\\&": "", "\n.Ed": "\n"}


def test_the_examples(in_empty_folder, tmp_path):
    shutil.copy(SAMPLES / "photos/day/1.jpg", "photo.jpg")
    shutil.copy(SAMPLES / "scans/1.png", "page.png")
    shutil.copytree(SAMPLES / "photos", "train")
    (tmp_path / "model").mkdir()
    config = '{"image_processor_type": "Qwen2VLImageProcessor"}'
    (tmp_path / "model/preprocessor_config.json").write_text(config)

    text = (ROOT / "man/imgpre-python.3").read_text()
    for escape, plain in ESCAPES.items():
        text = text.replace(escape, plain)
    examples = doctest.DocTestParser().get_doctest(text, {}, "imgpre-python.3", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, text.count("\n>>> "))


def test_the_example_of_the_readme(in_empty_folder):
    shutil.copytree(SAMPLES / "photos", "train")
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith(f"({len(list(SAMPLES.glob('photos/*/*.jpg')))}, 3, 224, 224) [")
