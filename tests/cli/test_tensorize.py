"""tensorize, against a plain NumPy model."""

import io
import json
import os
import struct

import numpy as np
import pytest

from support import DTYPES, assert_same, noise, npy_bytes, read_json_lines, run, white
from trees import make_classes, save, snapshot

MEAN, STD = np.float32([0.1, 0.5, 0.7]), np.float32([0.2, 0.3, 0.9])
SCALING = ["--mean", "0.1,0.5,0.7", "--std", "0.2,0.3,0.9"]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_classes(tmp_path / "in")


def tensorize(image, *args):
    return np.load(io.BytesIO(run("tensorize", *args, stdin=npy_bytes(image)).stdout))


def nchw(images):
    return np.stack(list(images)).transpose(0, 3, 1, 2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", ["rgb", "bgr"])
@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
def test_the_arithmetic_is_float32_step_by_step(dtype, order, layout):
    image = noise(37, 5, dtype=dtype)
    ordered = image[..., ::-1] if order == "bgr" else image
    expected = ((ordered.astype(np.float32) / np.float32(white(dtype)) - MEAN) / STD)[None]
    if layout == "nchw":
        expected = expected.transpose(0, 3, 1, 2)

    options = [*SCALING, "--order", order, "--layout", layout]
    assert_same(tensorize(image, *options), expected)
    assert_same(tensorize(image, *options, "--dtype", "f16"), expected.astype(np.float16))
    bits = np.ascontiguousarray(expected).view(np.uint32)
    raw = run("tensorize", *options, "--dtype", "bf16", "-f", "raw", stdin=npy_bytes(image)).stdout
    assert raw == ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16).tobytes()


def test_integer_dtypes_store_pixels_as_they_are():
    image = noise(70, 3, 4)
    assert_same(tensorize(image, "--dtype", "u8", "--channels", 4), nchw([image]))
    assert_same(tensorize(image, "--dtype", "u8", "--alpha", "drop"), nchw([image[..., :3]]))
    deep = noise(9, 3, dtype=np.uint16)
    assert_same(tensorize(deep, "--dtype", "u16"), nchw([deep]))
    assert_same(tensorize(deep, "--dtype", "u8"), nchw([np.rint(deep / 257).astype(np.uint8)]))
    assert_same(tensorize(deep, "--divide", 1), nchw([deep.astype(np.float32)]))


def test_gray_and_alpha_fit_one_batch():
    gray = noise(5, 4, 1)
    assert_same(tensorize(gray, "--dtype", "u8"), np.stack([gray] * 3)[None])
    invisible = np.zeros((2, 2, 4), np.uint8)
    assert (tensorize(invisible) == 1).all()
    assert (tensorize(invisible, "--alpha", "black") == 0).all()


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize(("groups", "unbiased"), [(1, False), (3, True)])
def test_group_norm_follows_the_scaling(layout, groups, unbiased):
    image = noise(11, 7)
    np.save("beta.npy", np.float16([1, 2, 3]))
    options = ["--group-norm", groups, "--gamma", "2,3,4", "--beta", "beta.npy", "--eps", 0.01]
    result = tensorize(image, *SCALING, *options, "--layout", layout, *["--unbiased"] * unbiased)

    x = nchw([(image / 255 - MEAN) / STD]).reshape(groups, -1)
    variance = x.var(1, ddof=int(unbiased), keepdims=True)
    x = ((x - x.mean(1, keepdims=True)) / np.sqrt(variance + 0.01)).reshape(3, 7, 11)
    expected = x.transpose(1, 2, 0) * [2, 3, 4] + [1, 2, 3]
    pixels = result[0] if layout == "nhwc" else result[0].transpose(1, 2, 0)
    np.testing.assert_allclose(pixels, expected, atol=1e-5)


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_a_bad_file_is_left_out_and_everything_stays_aligned(jobs, tmp_path, images):
    for name in ["cat/00.png", "dog/03.png"]:
        (tmp_path / "in" / name).write_bytes((tmp_path / "in" / name).read_bytes()[:-40])
        del images[name]
    result = run("tensorize", "--labels", "dirs", "-j", jobs, "in", "-o", "val.npy", status=3)
    assert "imgpre: dog/03.png: " in result.stderr
    assert "4 done, 0 skipped, 2 failed" in result.stderr

    assert_same(np.load("val.npy"), nchw(images.values()) / np.float32(255))
    assert_same(np.load("val.labels.npy"), np.int64([0, 0, 1, 1]))
    lines = read_json_lines("val.npy.jsonl")
    assert [line.get("row") for line in lines] == [None, 0, 1, 2, None, 3]
    assert [line["name"] for line in lines if line["status"] == "ok"] == list(images)
    assert all(line["error"] for line in lines if line["status"] == "failed")

    sidecar = json.loads((tmp_path / "val.npy.json").read_text())
    described = [sidecar[key] for key in ["format_version", "shape", "dtype", "layout", "classes"]]
    assert described == [1, [4, 3, 9, 12], "f32", "nchw", ["cat", "dog"]]


def test_safetensors_holds_images_and_labels(tmp_path, images):
    command = ["tensorize", "--labels", "dirs", "--dtype", "u8", "in"]
    run(*command, "-o", "x.safetensors")
    data = (tmp_path / "x.safetensors").read_bytes()
    assert run(*command, "-f", "safetensors").stdout == data

    (length,) = struct.unpack_from("<Q", data)
    header, body = json.loads(data[8 : 8 + length]), data[8 + length :]
    assert body[slice(*header["images"]["data_offsets"])] == nchw(images.values()).tobytes()
    assert body[slice(*header["labels"]["data_offsets"])] == np.int64([0] * 3 + [1] * 3).tobytes()


def test_a_folder_gets_one_tensor_for_each_item(tmp_path, images):
    run("tensorize", "--dtype", "u8", "in", "-o", "npy/")
    run("tensorize", "--dtype", "u8", "in", "-f", "bin", "-o", "bin/")
    for name, pixels in images.items():
        assert_same(np.load(f"npy/{name[:-4]}.npy"), nchw([pixels]))
        assert (tmp_path / f"bin/{name[:-4]}.bin").read_bytes() == nchw([pixels]).tobytes()


def test_unequal_images_are_an_error_that_names_both_and_the_fix(tmp_path):
    run("tensorize", "in", "-o", "x.npy")
    save(tmp_path / "in/dog/wide.png", noise(13, 9))
    before = snapshot(tmp_path)
    message = run("tensorize", "in", "-o", "x.npy", status=1).stderr
    for part in ["cat/00.png is 12x9", "dog/wide.png is 13x9", "--size"]:
        assert part in message
    assert snapshot(tmp_path) == before


def test_labels_go_with_the_tensor_that_they_belonged_to():
    run("tensorize", "--labels", "dirs", "in", "-o", "x.npy")
    run("tensorize", "--shuffle", "in", "-o", "x.npy")
    assert not os.path.exists("x.labels.npy")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dtype bf16", "no bf16"),
        ("--dtype u8 --mean 0.5", "stores pixels as they are"),
        ("--dtype u8 --size 8", "works on floats"),
        ("--dtype i64", "for --mask"),
        ("--std 0", "above 0"),
        ("--mean 1,2", "2 values for --channels 3"),
        ("--mean 1,2,3 --channels 1", "3 values for --channels 1"),
        ("--group-norm 2", "must divide"),
        ("--group-norm 1 --gamma 1,2", "2 values for 3 channels"),
        ("--unbiased", "needs --group-norm"),
        ("--align-corners", "needs --size"),
        ("--preset imagnet", "did you mean 'imagenet'?"),
        ("--preset dinov3", "yolo; for another model, give --hf-config its folder"),
        ("--preset siglip2", "yolo; for another model"),
        ("--preset blip", "yolo; for another model"),
    ],
)
def test_options_that_cannot_work(options, message):
    assert message in run("tensorize", *options.split(), "in", "-o", "x.npy", status=2).stderr


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ("--preset vit --size 64x32", "64x32 --filter bilinear + tensorize --mean 0.5 --std 0.5"),
        ("--preset clip --mean 0 --std 1", "crop --center 224 + tensorize --mean 0 --std 1"),
        ("--preset imagenet --order bgr --std 1", "bgr --mean 0.406,0.456,0.485 --std 1"),
        ("--preset imagenet --channels 1", "--channels 1 --mean 0.449 --std 0.226"),
        ("--preset imagenet --channels 1 --dtype u8", "tensorize --channels 1 --dtype u8"),
        ("--preset imagenet --channels 4", "0.456,0.406,0 --std 0.229,0.224,0.225,1"),
        ("--preset dinov2 --size 448 --dtype u8", "crop --center 448 + tensorize --dtype u8"),
        ("--preset yolo --size 320", "pad --size 320 --fill 114 + tensorize"),
    ],
)
def test_a_preset_stands_for_the_chain_that_a_dry_run_prints(options, ending):
    chain = run("tensorize", *options.split(), "--dry-run").stdout.decode().strip()
    assert chain.startswith("convert --")
    assert chain.endswith(ending)
    assert run(*chain.split(), "in").stdout == run("tensorize", *options.split(), "in").stdout


def test_u8_records_a_presets_scaling(tmp_path):
    run("tensorize", "--preset", "imagenet", "--dtype", "u8", "in", "-o", "x.npy")
    sidecar = json.loads((tmp_path / "x.npy.json").read_text())
    assert (sidecar["mean"], sidecar["scaling_applied"]) == ([0.485, 0.456, 0.406], False)


def test_one_command_line_serves_images_and_masks():
    mask = np.uint8([[0, 3], [17, 9]])
    command = ["--preset", "yolo", "--size", "4x6", "--dtype", "f16", "--mean", 0.5, "--mask"]
    expected = np.pad(mask.repeat(2, 0).repeat(2, 1), [(1, 1), (0, 0)], constant_values=255)
    assert_same(tensorize(mask, *command), expected[None, None])
    assert_same(tensorize(mask, "--mask", "--dtype", "i64"), np.int64(mask)[None, None])


def test_tensors_of_one_stem_never_spoil_each_others_labels(tmp_path):
    line = ["tensorize", "--labels", "dirs", "in"]
    run(*line, "-o", "x.npy")
    run(*line, "-o", "x.raw")
    for index in range(2):
        run(*line, "--sample", 4, "--part", f"{index}/2", "-o", "parts/x.npy")
    before = snapshot(tmp_path)
    for refused in [[*line, "--shuffle"], ["merge", *(tmp_path / "parts").iterdir()]]:
        assert "holds the labels of x.npy" in run(*refused, "-o", "x.raw", status=2).stderr
        assert snapshot(tmp_path) == before

    run("tensorize", "in", "-o", "x.raw")
    assert np.load("x.labels.npy").tolist() == [0, 0, 0, 1, 1, 1]


def test_resume_honours_manifest_strict_and_dry_run(tmp_path):
    (tmp_path / "in/cat/bad.png").write_text("damaged")
    line = ["tensorize", "in", "-o", "x.npy", "--resume"]
    run(*line, status=3)
    run(*line, "--manifest", "m.jsonl", status=3)
    assert read_json_lines("m.jsonl") == read_json_lines("x.npy.jsonl")
    assert "0 done, 6 skipped" in run(*line, "--manifest", "m.jsonl", status=3).stderr
    run(*line, "--strict", status=1)
    assert b"-> x.npy" not in run(*line, "--dry-run").stdout
    assert "another recipe" in run(*line, "--dtype", "f16", "--dry-run", status=2).stderr


def test_a_folder_of_tensors_never_mixes_two_class_lists(tmp_path):
    line = ["tensorize", "--labels", "dirs", "in", "-f", "safetensors", "-o", "out/"]
    (tmp_path / "classes.txt").write_text("dog\ncat\n")
    run(*line)
    assert "6 skipped" in run(*line, "--resume").stderr
    line += ["--classes", "classes.txt"]
    assert "other classes" in run(*line, "--resume", status=2).stderr
    run(*line)
    assert json.loads((tmp_path / "out/.imgpre.json").read_text())["classes"] == ["dog", "cat"]


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (np.float32([[1, 65519]]), []),
        (np.float32([[1, -65520]]), []),
        (np.uint16([[1, 65519]]), ["--divide", 1]),
        (np.uint16([[1, 65535]]), ["--divide", 1]),
        (np.uint8([[0, 255]]), ["--divide", 1]),
        (np.uint8([[0, 255]]), ["--divide", 1, "--std", 0.001]),
    ],
)
def test_overflow_in_f16_draws_a_warning(image, options):
    result = run("tensorize", "--dtype", "f16", *options, stdin=npy_bytes(image))
    has_infinity = np.isinf(np.load(io.BytesIO(result.stdout))).any()
    assert ("become infinity in f16" in result.stderr) == has_infinity
