"""untensorize gives back the pixels that went into a tensor."""

import numpy as np
import pytest

from support import assert_same, noise, npy_bytes, run
from tensor_files import save_safetensors
from trees import load, make_classes, save, snapshot, visible

SCALING = "--mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def images(tmp_path):
    return make_classes(tmp_path / "in")


def assert_restored(folder, images, tolerance=0):
    assert visible(folder) == list(images)
    for name, pixels in images.items():
        assert_same(load(folder / name), pixels, tolerance)


@pytest.mark.parametrize(
    ("options", "output", "tolerance"),
    [
        (SCALING, "x.npy", 0),
        (f"{SCALING} --order bgr --layout nhwc --dtype f16", "x.npy", 0),
        (f"{SCALING} --dtype bf16 --labels dirs", "x.safetensors", 1),
        ("--divide 127.5 --mean 1", "x.raw", 0),
        ("--divide 1 --mean 104,117,123 --order bgr", "x.npy", 0),
        ("--dtype u8 --order bgr", "x.npy", 0),
        (f"{SCALING} --order bgr --layout nhwc", "items/", 0),
        (f"{SCALING} -f safetensors --labels dirs", "items/", 0),
    ],
)
def test_round_trip(tmp_path, images, options, output, tolerance):
    run("tensorize", *options.split(), "in", "-o", output)
    assert "warning" not in run("untensorize", output, "-o", "out/", "-j", 3).stderr
    assert_restored(tmp_path / "out", images, tolerance)


def test_recorded_scaling_of_integers_is_not_undone(tmp_path, images):
    run("tensorize", "--preset", "vit", "--size", "12x9", "--dtype", "u8", "in", "-o", "x.npy")
    run("untensorize", "x.npy", "-o", "out/")
    assert_restored(tmp_path / "out", images)


def test_one_item_finds_its_folders_sidecar(images):
    run("tensorize", *SCALING.split(), "in", "-o", "items/")
    assert_same(load(run("untensorize", "items/dog/01.npy").stdout), images["dog/01.png"])


@pytest.mark.parametrize(
    "options", ["--dtype u16", "--divide 65535", "--mask", "--mask --dtype i64"]
)
def test_sixteen_bits(tmp_path, options):
    pixels = save(tmp_path / "a.png", noise(7, 6, 1, np.uint16))
    run("tensorize", "--channels", 1, *options.split(), "a.png", "-o", "x.npy")
    run("untensorize", "x.npy", "-o", "back.npy")
    assert_same(np.load("back.npy"), pixels)


def test_masks_keep_their_labels(tmp_path):
    labels = save(tmp_path / "m.png", noise(7, 6, 1) % 5)
    run("tensorize", "--mask", "--dtype", "i64", "m.png", "-o", "m.npy")
    assert_same(load(run("untensorize", "m.npy").stdout), labels)
    assert "mix the labels" in run("untensorize", "m.npy", "-o", "m.jpg", status=1).stderr
    np.save("negative.npy", np.full((6, 7), -1))
    assert "--stretch" in run("untensorize", "negative.npy", status=1).stderr


def test_failed_items_shift_no_name(tmp_path, images):
    (tmp_path / "in/cat/01.png").write_text("not an image")
    odd = b'dog/\xff "row": 7\n.png'.decode(errors="surrogateescape")
    images[odd] = save(tmp_path / "in" / odd, seed=9)
    run("tensorize", "in", "-o", "x.npy", status=3)
    run("untensorize", "x.npy", "-o", "out/")
    assert_restored(tmp_path / "out", images)


def test_a_name_never_leads_out(tmp_path, images):
    run("tensorize", "in", "-o", "x.npy")
    manifest = tmp_path / "x.npy.jsonl"
    manifest.write_text(manifest.read_text().replace("cat/00.png", "../escaped.png"))
    assert "lead out" in run("untensorize", "x.npy", "-o", "out/", status=3).stderr
    assert not (tmp_path / "escaped.png").exists()
    assert visible(tmp_path / "out") == list(images)[1:]


def test_colliding_names_can_be_numbered(tmp_path):
    first, second = save(tmp_path / "in/a.bmp", seed=1), save(tmp_path / "in/a.png", seed=2)
    run("tensorize", "in", "-o", "x.npy")
    assert "--numbered" in run("untensorize", "x.npy", "-o", "out/", status=2).stderr
    assert not (tmp_path / "out").exists()
    run("untensorize", "--numbered", "x.npy", "-o", "out/")
    assert_restored(tmp_path / "out", {"x-00000.png": first, "x-00001.png": second})


@pytest.mark.parametrize(
    "store",
    [
        lambda x: x.transpose(0, 3, 1, 2) / np.float32(255),
        lambda x: x,
        lambda x: np.asfortranarray(x.transpose(0, 3, 1, 2) / 255),
        lambda x: (x / 255).astype(">f4"),
    ],
)
def test_foreign_batches(tmp_path, store):
    images = {f"x-0000{i}.png": noise(8, 6, seed=i) for i in range(3)}
    np.save("x.npy", store(np.stack(list(images.values()))))
    run("untensorize", "x.npy", "-o", "out/")
    assert_restored(tmp_path / "out", images)


def test_fewer_axes_and_standard_input(tmp_path):
    colour, gray = noise(8, 6), noise(8, 6, 1)
    for array, pixels in [(colour, colour), (colour.transpose(2, 0, 1), colour), (gray, gray)]:
        assert_same(load(run("untensorize", stdin=npy_bytes(array)).stdout), pixels)
    run("untensorize", "-o", "out/", stdin=npy_bytes(np.stack([gray] * 5)))
    assert_restored(tmp_path / "out", {f"stdin-0000{i}.png": gray for i in range(5)})


@pytest.mark.parametrize(
    "options", ["--preset imagenet", "--mean 0.406,0.456,0.485 --std 0.225,0.224,0.229"]
)
def test_typed_scaling(options):
    pixels = noise(8, 6)
    scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    save_safetensors("x.safetensors", other=np.zeros(3, "f4"), x=scaled[..., ::-1].astype("f4"))
    assert "clipped" in run("untensorize", "--key", "x", "x.safetensors").stderr
    result = run("untensorize", "--key", "x", "--order", "bgr", *options.split(), "x.safetensors")
    assert_same(load(result.stdout), pixels)


def test_group_norm_is_stretched(tmp_path):
    pixels = noise(20, 20)
    pixels[0, :2] = [[0], [255]]
    save(tmp_path / "a.png", pixels)
    run("tensorize", "--group-norm", 1, "a.png", "-o", "x.npy")
    result = run("untensorize", "x.npy")
    assert "stretched" in result.stderr
    assert_same(load(result.stdout), pixels)


def test_values_that_are_not_finite():
    x = np.array([[np.nan, np.inf, -np.inf, 0.5, 0.25]], np.float32)
    for options, expected in [([], [0, 255, 0, 128, 64]), (["--stretch"], [0, 255, 0, 255, 0])]:
        assert load(run("untensorize", *options, stdin=npy_bytes(x)).stdout).tolist() == [expected]


def test_a_stale_sidecar_is_not_believed(tmp_path, images):
    run("tensorize", *SCALING.split(), "in", "-o", "x.npy")
    pixels = noise(8, 6)
    np.save("x.npy", pixels[None] / np.float32(255))
    result = run("untensorize", "x.npy")
    assert "x.npy.json" in result.stderr
    assert_same(load(result.stdout), pixels)


def test_a_bad_file_among_many_is_left_out(tmp_path, images):
    run("tensorize", "in", "-o", "items/")
    (tmp_path / "items/cat/00.npy").write_bytes((tmp_path / "items/cat/00.npy").read_bytes()[:-1])
    stderr = run("untensorize", "items", "-o", "out/", status=3).stderr
    assert "imgpre: cat/00.npy: the file is cut short" in stderr
    assert visible(tmp_path / "out") == list(images)[1:]


def test_refusals_and_dry_run_touch_nothing(tmp_path, images):
    run("tensorize", "in", "-o", "x.npy")
    run("tensorize", "in", "-o", "items/")
    np.save("features.npy", np.zeros((1, 8, 9, 9), np.float32))
    before = snapshot(tmp_path)
    for line, status, message in [
        ("x.npy -o one.png", 2, "need a folder"),
        ("x.npy --mean 1,2 -o out/", 2, "2 values for 3 channels"),
        ("x.npy --sample 1 -o x.npy", 2, "would replace an input"),
        ("items -o items/", 2, "would replace an input"),
        ("features.npy -o out/", 1, "1x8x9x9"),
        ("in/cat/00.png -o out/", 1, "in/cat/00.png: not a .npy"),
        ("in -o out/", 1, "found no tensor"),
    ]:
        assert message in run("untensorize", *line.split(), status=status).stderr
    assert b"dog/01.png -> out/dog/01.png" in run("untensorize", "-n", "x.npy", "-o", "out/").stdout
    assert snapshot(tmp_path) == before


def test_a_new_name_without_an_extension_is_a_folder(tmp_path, images):
    run("tensorize", "in", "-o", "x.npy")
    run("untensorize", "x.npy", "-o", "out")
    assert_restored(tmp_path / "out", images)


def test_resume_makes_only_what_is_missing_and_refuses_another_recipe(tmp_path, images):
    run("tensorize", "in", "-o", "x.npy")
    run("untensorize", "x.npy", "-o", "out/")
    (tmp_path / "out/dog/01.png").unlink()
    line = ["untensorize", "x.npy", "-o", "out/", "--resume"]
    assert "1 done, 5 skipped" in run(*line).stderr
    assert_restored(tmp_path / "out", images)
    for other in [["--mean", 0.5], ["--order", "bgr"], ["--quality", 50]]:
        assert "drop --resume" in run(*line, *other, status=2).stderr
    run("flip", "--vertical", "+", "tensorize", "in", "-o", "x.npy")
    assert "drop --resume" in run(*line, status=2).stderr


def test_a_folder_of_tensors_is_walked_as_one_of_images_is(tmp_path, images):
    run("tensorize", "in", "-o", "items/")
    (tmp_path / "items/dog").rename(tmp_path / "elsewhere")
    (tmp_path / "items/dog").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "items/cat/up").symlink_to(tmp_path / "items")
    assert "loops back" in run("untensorize", "items", "-o", "out/").stderr
    assert_restored(tmp_path / "out", images)
