"""The examples of imgpre-python(3) run, in order, and print what it says."""

import ast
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
    shutil.copytree("train", "val", ignore=shutil.ignore_patterns("day"))
    (tmp_path / "model").mkdir()
    config = '{"image_processor_type": "Qwen2VLImageProcessor"}'
    (tmp_path / "model/preprocessor_config.json").write_text(config)

    text = (ROOT / "man/imgpre-python.3").read_text()
    for escape, plain in ESCAPES.items():
        text = text.replace(escape, plain)
    examples = doctest.DocTestParser().get_doctest(text, {}, "imgpre-python.3", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, text.count("\n>>> "))


def test_the_synopsis_has_the_real_signatures():
    def squeezed(text):
        return "".join(text.replace('"', "'").split())

    page = (ROOT / "man/imgpre-python.3").read_text()
    synopsis = squeezed(page[: page.index(".Sh DESCRIPTION")])
    for line in (ROOT / "tests/frozen/python.txt").read_text().splitlines():
        if re.match(r"\w+(\.__call__|\.sample)?\(", line):
            assert squeezed(line[line.index("(") :]) in synopsis

    # Read, not imported: these tests run without PyTorch.
    module = ast.parse((ROOT / "src/python/imgpre/torch.py").read_text())
    operators = [n for n in module.body if isinstance(n, ast.FunctionDef) and n.name[0] != "_"]
    assert [operator.name for operator in operators] == ["group_norm", "bicubic"]
    for operator in operators:
        for argument in operator.args.args:
            argument.annotation = None
        assert squeezed(f"{operator.name}({ast.unparse(operator.args)})") in synopsis


def test_the_example_of_the_readme(in_empty_folder):
    shutil.copytree(SAMPLES / "photos", "train")
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith(f"({len(list(SAMPLES.glob('photos/*/*.jpg')))}, 3, 224, 224) [")
