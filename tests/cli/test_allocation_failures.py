"""Fails each of imgpre's own allocations in turn."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from annotation_files import encode_runs, voc_object, voc_text, write, write_coco
from support import BUILD, noise, run
from trees import save, snapshot

LINES = [
    "tensorize --preset clip --size 16 --labels labels.csv in -o out/x.npy --manifest out/m",
    "tensorize --hf-config vit.json --labels dirs --shuffle in -o out/x.safetensors",
    "tensorize --size 5 --group-norm 1 --gamma gamma.npy --dtype f16 -T list.txt -o out/",
    "grid --tile 9 --rule llava --canvases 14x9,9x9 --thumbnail first + tensorize --nest 1"
    " --arrays pixel_attention_mask in/a/0.png -o out/x.safetensors",
    "convert in --root . -o out/ --resume",
    "lut --table curve.csv + flatfield --flat in/a/0.png + equalize in/a/0.png -o out/a.png",
    "affine --rotate 9 + median -k 9 + deconvolve --psf gauss:1 + canny in/a/0.png -o out/a.tif",
    "resize --size 600 + gauss -j 3 in/a/1.jpg -o out/a.jpg",
    "random-crop --size 8..9 + flip --vertical --chance 0.5 + affine --rotate 0..9 --copies 2"
    " in/a/0.png -o out/ --manifest out/m",
    "rand-augment --ops 20 --fill 9 + erase + morph --op open + sharpen + convolve"
    " --kernel curve.csv in/a/0.png -o out/a.png",
    "gray in/a --preview out/sheet.png",
    "info x.npy gamma.npy in/a",
    "stats --labels dirs --json in/a/0.png in/b/4.bmp --root in",
    "check --duplicates --against in/b --json in/a",
    "check --near 6 in/a/0.png",
    "untensorize x.npy --preset vit --sample 2 -o out/",
    "group-norm --groups 3 --gamma gamma.npy --mean-out out/mean.npy x.npy -o out/y.npy",
    "resize-bicubic --scale 2 x.npy -o out/y.safetensors",
    "compare --tolerance 255 --json in/a/0.png in/a/1.jpg",
    "merge x.part-00001-of-00002.npy x.part-00000-of-00002.npy -o out/x.npy",
    "pack --labels dirs --shard-items 4 in -o out/%d.tar",
    "unpack shard.tar -o out/",
    "gray in.zip --sample 2 -o out/gray.tar",
    "flip --vertical + tile --size 14 in/a/0.png --annotations a.json --annotations-out out/a.json"
    " -o out/",
    "tensorize in/a/0.png --annotations voc --annotations-format yolo --annotations-out out/y"
    " -o out/x.npy",
]


def make_inputs():
    extensions = ["png", "jpg", "webp", "tif", "bmp", "ppm"]
    names = [f"{'ab'[i // 3]}/{i}.{extension}" for i, extension in enumerate(extensions)]
    for name in names:
        save(Path("in", name), noise(20, 14))
    Path("labels.csv").write_text("file,label\n" + "".join(f"{n},{n[0]}\n" for n in names))
    Path("list.txt").write_text("in/a/0.png\nin/a/1.jpg\n")
    Path("curve.csv").write_text("0,255\n255,0\n")
    Path("vit.json").write_text('{"image_processor_type": "ViTImageProcessor", "size": 8}')
    shapes = [
        {"segmentation": form} for form in ([[1, 1, 19, 2, 9, 13]], encode_runs(np.eye(14, 20) > 0))
    ]
    categories = [{"id": 7, "name": "cat", "keypoints": ["left", "right"]}]
    write_coco(Path("a.json"), {"0.png": shapes}, size=(20, 14), categories=categories)
    write(Path("voc/0.xml"), voc_text(voc_object("cat", 1, 1, 9, 9, more="<a/>"), size=(20, 14)))
    np.save("gamma.npy", np.float32([1, 2, 3]))
    for part in [[], ["--part", "0/2"], ["--part", "1/2"]]:
        run("tensorize", "--labels", "dirs", *part, "in", "-o", "x.npy")
    run("pack", "--labels", "dirs", "in", "-o", "shard.tar")
    shutil.make_archive("in", "zip", "in")


def attempt(line, failing):
    """The process, how many allocations it tried, and what it wrote."""
    shutil.rmtree("out", ignore_errors=True)
    env = {**os.environ, "FAIL_ALLOCATION": str(failing), "ALLOCATION_REPORT": "report"}
    command = [BUILD / "tests/tools/failing_imgpre", "-j1", *line.split()]
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert result.returncode in (0, 1, 3), (failing, result.stderr)

    calls, leaks = map(int, Path("report").read_text().split())
    assert leaks == 0, failing
    return result, calls, snapshot(Path("out"))


@pytest.mark.parametrize("line", LINES)
def test_a_failed_allocation_never_crashes_leaks_or_passes_unnoticed(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_inputs()
    unhindered, calls, expected = attempt(line, 0)
    assert unhindered.returncode == 0, unhindered.stderr

    failures = 0
    for failing in range(1, calls + 1):
        result, _, written = attempt(line, failing)
        assert not any(".imgpre-tmp" in name for name in written), failing
        if result.returncode == 0:
            assert (written, result.stdout) == (expected, unhindered.stdout), failing
        else:
            assert "memory" in result.stderr + result.stdout, (failing, result.stderr)
            failures += 1
    assert failures > calls / 2
