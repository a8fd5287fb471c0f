"""--hf-config against the real transformers and timm."""

import json
import re

import numpy as np
import pytest
import timm.data
import torch
import transformers
from PIL import Image, ImageOps

from parity.hf_cases import CASES, sides
from parity.hf_harness import (
    FLOAT_TOLERANCE,
    NAMES,
    assert_same_tensors,
    backends_of,
    compare,
    expected_tensors,
    make_processor,
    our_tensors,
    their_tensors,
    write_model,
)
from parity.hf_table import table
from support import ROOT, data_folder, run

SHAPES = [(161, 107), (75, 125), (64, 64), (33, 21), (250, 251), (401, 7), (6, 333), (420, 90)]
PAIRS = [(name, backend) for name in CASES for backend in backends_of(name)]

torch.set_num_threads(1)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A whole JPEG first; then cuts of many shapes, a gray one, and one with light margins."""
    folder = tmp_path_factory.mktemp("photos")
    sources = [Image.open(path) for path in sorted(data_folder("kodak").glob("*.png"))]
    sources[0].crop((0, 0, 500, 333)).save(folder / "0.jpg")
    for (width, height), source in zip(SHAPES, sources[1:], strict=False):
        source.crop((80, 90, 80 + width, 90 + height)).save(folder / f"{width}x{height}.png")
    sources[-1].reduce(4).convert("L").save(folder / "gray.png")
    ImageOps.expand(sources[-2].reduce(8), (9, 30, 21, 4), "ivory").save(folder / "page.png")
    return sorted(folder.iterdir())


def tolerance_of(name):
    return FLOAT_TOLERANCE if CASES[name].resizes_floats else 0


@pytest.mark.parametrize(("name", "backend"), PAIRS)
def test_the_defaults(name, backend, photos, tmp_path):
    assert "warning" not in compare(tmp_path, name, backend, {}, photos[:1], tolerance_of(name))


@pytest.mark.parametrize(("name", "backend"), PAIRS)
def test_changed_settings(name, backend, photos, tmp_path):
    case = CASES[name]
    for change in [{}, *case.changes]:
        compare(tmp_path, name, backend, {**case.small, **change}, photos, tolerance_of(name))


@pytest.mark.parametrize(("name", "backend"), PAIRS)
def test_every_switch_is_obeyed_or_refused_by_name(name, backend, photos, tmp_path):
    small, paths = CASES[name].small, photos[1:2]
    plain = make_processor(name, backend, small)
    keys = plain.valid_kwargs.__annotations__
    switches = [key for key, kind in keys.items() if "bool" in str(kind)]
    assert "do_resize" in switches
    for key in switches:
        settings = {**small, key: not getattr(plain, key, None)}
        try:
            expected = expected_tensors(make_processor(name, backend, settings), paths)
        except ValueError:
            continue
        model = write_model(tmp_path, name, settings)
        result, found = our_tensors(model, paths, "--hf-backend", backend)
        if expected and result.returncode != 0:
            assert key in result.stderr
            continue
        for stem, tensors in expected.items():
            assert_same_tensors(found[stem], tensors, tolerance_of(name), key)


def dry_run(model, *options):
    return run("tensorize", "--hf-config", model, "--dry-run", *options)


@pytest.mark.parametrize("name", CASES)
def test_a_saved_folder_means_the_defaults_and_warns_of_nothing(name, tmp_path):
    backend = backends_of(name)[0]
    make_processor(name, backend, {}).save_pretrained(tmp_path / "saved")
    saved = dry_run(tmp_path / "saved")
    bare = dry_run(write_model(tmp_path / "bare", name, {}), "--hf-backend", backend)
    assert (saved.stdout, saved.stderr) == (bare.stdout, "")


def test_every_other_class_and_back_end_is_refused(tmp_path):
    matches = (re.fullmatch(r"(\w+)ImageProcessor", name) for name in NAMES)
    names = {match[1] for match in matches if match}
    assert len(names) > 100
    for name in names:
        command = ["tensorize", "--hf-config", write_model(tmp_path, name, {}), "--dry-run"]
        if name not in CASES:
            assert "are not implemented" in run(*command, status=2).stderr
        elif "pillow" not in backends_of(name):
            refusal = run(*command, "--hf-backend", "pillow", status=2)
            assert "only --hf-backend torchvision" in refusal.stderr


def test_a_processor_that_is_saved_as_the_manual_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "man/imgpre-formats.5").read_text()
    code = re.search(r"^AutoImageProcessor.*?(?=^\.Ed)", manual, re.DOTALL | re.MULTILINE)[0]
    name = write_model(tmp_path / "hub", "Qwen2VL", {"min_pixels": 3136, "max_pixels": 12845056})
    exec(code, {"AutoImageProcessor": transformers.AutoImageProcessor, "name": name})
    Image.new("RGB", (80 * 28, 64 * 28)).save("large.png")
    _, found = our_tensors(tmp_path / "model", ["large.png"])
    assert found["large"]["image_grid_thw"].tolist() == [[1, 2 * 32, 2 * 40]]


def test_the_manual_has_the_table_of_these_cases():
    assert table() in (ROOT / "man/imgpre-formats.5").read_text(), "paste what hf_table.py prints"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("Segformer", {"size": sides(40, 90), "do_reduce_labels": True}),
        ("MobileNetV2", {"size": 70, "crop_size": 65, "do_reduce_labels": True}),
        ("Sam", {"mask_size": {"longest_edge": 50}, "mask_pad_size": sides(50, 52)}),
        ("Sam2", {}),
    ],
)
def test_label_images(name, settings, tmp_path):
    labels = np.random.default_rng(0).choice(np.uint8([0, 1, 2, 150, 254, 255]), (77, 103))
    mask = Image.fromarray(labels)
    mask.save(tmp_path / "mask.png")
    for backend in backends_of(name):
        processor = make_processor(name, backend, settings)
        expected = their_tensors(processor, mask.convert("RGB"), segmentation_maps=mask)["labels"]
        options = ["--hf-backend", backend, "--mask", "--mask-fill", 0, "--dtype", "i64"]
        model = write_model(tmp_path, name, settings)
        result, found = our_tensors(model, [tmp_path / "mask.png"], *options)
        assert result.returncode == 0, result.stderr
        assert np.array_equal(found["mask"]["images"][:, 0], expected)


@pytest.mark.parametrize("crop_mode", ["center", "squash", "border"])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"input_size": [3, 45, 64], "crop_pct": 0.95, "mean": [0.5, 0.1, 0.3]},
        {"input_size": [3, 50, 50], "crop_pct": 1.15, "interpolation": "lanczos"},
        {"input_size": [1, 33, 33], "mean": [0.4], "std": [0.2], "interpolation": "nearest"},
    ],
    ids=str,
)
def test_timm(crop_mode, changes, photos, tmp_path):
    settings = timm.get_pretrained_cfg("resnet50.tv_in1k").to_dict(remove_source=True)
    settings.update(changes, crop_mode=crop_mode)
    config = {"architecture": "resnet50", "num_classes": 1000, "pretrained_cfg": settings}
    (tmp_path / "config.json").write_text(json.dumps(config))
    transform = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=settings))

    result, found = our_tensors(tmp_path, photos)
    assert "warning" not in result.stderr
    for path in photos:
        image = Image.open(path).convert("L" if settings["input_size"][0] == 1 else "RGB")
        assert_same_tensors(found[path.stem], {"images": transform(image)[None].numpy()}, 0, path)
