"""group-norm and resize-bicubic on tensor files, against float64 models."""

import io
import json
import resource
import subprocess

import numpy as np
import pytest

from support import IMGPRE, IS_SANITIZED, noise, npy_bytes, read_json_lines, run
from tensor_files import from_bf16, load_safetensors, save_safetensors, to_bf16
from tensor_models import bicubic, group_norm
from trees import make_classes, snapshot

COMMANDS = ["group-norm --groups 1", "resize-bicubic --scale 2"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def assert_close(actual, expected, relative=0.0):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.astype(np.float64), expected, rtol=relative, atol=1e-4)


@pytest.mark.parametrize(("more", "rstd"), [([], 0.28968), (["--unbiased"], 0.27735)])
def test_known_case(more, rstd):
    x = np.arange(1, 25, dtype=np.float32).reshape(2, 3, 4)
    np.save("x.npy", x)
    line = (
        "group-norm --groups 1 --gamma 2 --beta 2 --mean-out m.npy --rstd-out r.npy x.npy -o y.npy"
    )
    run(*line.split(), *more)
    assert np.load("m.npy").tolist() == [[6.5], [18.5]]
    np.testing.assert_allclose(np.load("r.npy"), [[rstd]] * 2, atol=1e-5)
    assert_close(np.load("y.npy"), group_norm(x, 1, 2, 2, unbiased=bool(more))[0])


@pytest.mark.parametrize(
    "shape", [(3, 12), (2, 12, 5), (1, 12, 2, 1, 3, 2, 1, 2), (70, 12, 30, 31)]
)
def test_group_norm_in_batches(shape):
    x, gamma = normal(*shape), normal(12)
    np.save("x.npy", x)
    np.save("g.npy", gamma)
    line = "group-norm --groups 2 --eps 0.01 --gamma g.npy --mean-out m.npy --rstd-out r.npy x.npy"
    results = [run(*line.split(), "-j", jobs).stdout for jobs in (3, 1)]
    assert results[0] == results[1]
    actual = np.load(io.BytesIO(results[0])), np.load("m.npy"), np.load("r.npy")
    for got, expected in zip(actual, group_norm(x, 2, gamma, eps=0.01), strict=True):
        assert_close(got, expected)


@pytest.mark.parametrize(
    ("options", "size", "model"),
    [
        ("--size 40x25", (25, 40), {}),
        ("--size 40x25 --align-corners", (25, 40), {"align_corners": True}),
        ("--scale 1.7,2.3", (69, 52), {"scales": (2.3, 1.7)}),
    ],
)
@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, lambda x: x.astype(">f4")])
def test_resize_in_batches(options, size, model, store):
    x = normal(60, 5, 30, 31)
    np.save("x.npy", store(x))
    run("resize-bicubic", *options.split(), "x.npy", "-o", "y.npy", "-j", 1)
    assert_close(np.load("y.npy"), bicubic(x, size, **model))


@pytest.mark.parametrize(
    ("narrow", "widen", "unit"), [(np.float16, np.float32, 2**-10), (to_bf16, from_bf16, 2**-7)]
)
def test_halves_and_keys(narrow, widen, unit):
    x, labels = narrow(normal(2, 4, 6, 7)), np.array([5, 3])
    save_safetensors("x.safetensors", other=normal(2), x=x, labels=labels)
    for line, expected in [
        (COMMANDS[0], group_norm(widen(x), 1)[0]),
        (COMMANDS[1], bicubic(widen(x), (12, 14))),
    ]:
        run(*line.split(), "--key", "x", "x.safetensors", "-o", "out/")
        result = load_safetensors("out/x.safetensors")
        assert result["x"].dtype == x.dtype
        assert_close(widen(result["x"]), expected, unit)
        assert result["labels"].tolist() == [5, 3]


def test_standard_input_may_be_a_tensor_or_an_image():
    x = normal(2, 3, 6, 7)
    np.save("x.npy", x)
    piped = run(*COMMANDS[1].split(), stdin=npy_bytes(x)).stdout
    assert_close(np.load(io.BytesIO(piped)), bicubic(x, (12, 14)))
    with open("x.npy", "rb") as file:
        assert subprocess.check_output([IMGPRE, *COMMANDS[1].split()], stdin=file) == piped
    assert run(*COMMANDS[1].split(), stdin=npy_bytes(noise(7, 6))).stdout.startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["x.npy", "x.raw", "x.safetensors"])
def test_the_sidecars_layout_labels_and_manifest_carry_over(tmp_path, name):
    images = np.stack(list(make_classes(tmp_path / "in").values()))
    run("tensorize", "--layout", "nhwc", "--labels", "dirs", "in", "-o", name)
    run("resize-bicubic", "--size", "24x27", name, "-o", "y.npy")
    run("group-norm", "--groups", 3, "y.npy", "-o", "z.npy")

    resized = bicubic(images.transpose(0, 3, 1, 2) / 255, (27, 24))
    assert_close(np.load("z.npy"), group_norm(resized, 3)[0].transpose(0, 2, 3, 1))
    assert np.load("z.labels.npy").tolist() == [0, 0, 0, 1, 1, 1]
    sidecar = json.loads((tmp_path / "z.npy.json").read_text())
    assert (sidecar["shape"], sidecar["group_norm"]) == ([6, 27, 24, 3], 3)
    assert sidecar["recipe"].endswith("| resize-bicubic --size 24x27 | group-norm --groups 3")
    line = read_json_lines("z.npy.jsonl")[4]
    assert (line["name"], line["row"]) == ("dog/03.png", 4)
    np.testing.assert_allclose(line["transform"], [[2, 0, 0], [0, 3, 0], [0, 0, 1]], atol=1e-12)


def test_typed_layout():
    x = normal(2, 6, 5, 7)
    stored = npy_bytes(x.transpose(0, 2, 3, 1).copy())
    result = run("group-norm", "--groups", 2, "--layout", "nhwc", stdin=stored).stdout
    assert_close(np.load(io.BytesIO(result)), group_norm(x, 2)[0].transpose(0, 2, 3, 1))


@pytest.mark.parametrize("command", COMMANDS)
def test_no_stale_sidecar_is_left(tmp_path, command):
    make_classes(tmp_path / "in")
    run("tensorize", "--labels", "dirs", "in", "-o", "out/y.npy")
    np.save("x.npy", normal(2, 3, 6, 7))
    run(*command.split(), "x.npy", "-o", "out/y.npy")
    assert list(snapshot(tmp_path / "out")) == ["y.npy"]

    (tmp_path / "out/y.npy.json").write_text('{"mine": true}')
    run(*command.split(), "x.npy", "-o", "out/y.npy")
    assert list(snapshot(tmp_path / "out")) == ["y.npy", "y.npy.json"]


@pytest.mark.parametrize(
    ("command", "shape"), [(COMMANDS[0], (0, 3, 6, 7)), (COMMANDS[1], (0, 3, 12, 14))]
)
def test_no_samples(command, shape):
    result = run(*command.split(), stdin=npy_bytes(normal(0, 3, 6, 7)))
    assert np.load(io.BytesIO(result.stdout)).shape == shape


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers reserve much address space")
@pytest.mark.parametrize(
    "line",
    [
        "group-norm --groups 1 x.npy -f raw -o /dev/null",
        "resize-bicubic --size 8 x.npy -o y.npy",
        "untensorize --sample 2 x.npy -o out/",
        "compare x.npy x.npy",
    ],
)
def test_a_file_larger_than_memory(line):
    limit = 48 << 20
    np.lib.format.open_memmap("x.npy", "w+", np.float32, (512, 3, 128, 128))
    run(
        *line.split(),
        "-j",
        1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )


def test_refusals_and_dry_runs_touch_nothing(tmp_path):
    np.save("x.npy", normal(2, 4, 6, 7))
    np.save("g.npy", normal(4))
    np.save("bytes.npy", np.zeros((2, 4, 6, 7), np.uint8))
    save_safetensors("b.safetensors", x=to_bf16(normal(2, 4, 6)))
    (tmp_path / "short.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-1])
    (tmp_path / "link.npy").symlink_to("x.npy")
    before = snapshot(tmp_path)

    common = [
        ("x.npy -o link.npy", 2, "would replace an input"),
        ("x.npy -o y.png", 2, "npy, safetensors"),
        ("short.npy -o y.npy", 1, "short.npy: the file is cut short"),
        ("bytes.npy -o y.npy", 1, "bytes.npy: it holds u8"),
        ("b.safetensors -o y.npy", 2, ".npy has no bf16"),
        ("b.safetensors --key nothing -o y.raw", None, "nothing"),
        ("x.npy --resume -o y.npy", 2, "--resume does not apply"),
    ]
    for line, status, message in [
        *((f"{command} {rest}", *outcome) for command in COMMANDS for rest, *outcome in common),
        ("group-norm x.npy -o y.npy", 2, "give --groups"),
        ("group-norm --groups 3 x.npy -o y.npy", 2, "divide the 4 channels"),
        ("group-norm --groups 1 g.npy -o y.npy", 1, "2 to 8 axes"),
        ("group-norm --groups 1 --gamma 1,2 x.npy -o y.npy", 2, "2 values for 4 channels"),
        ("group-norm --groups 1 --gamma g.npy x.npy -o g.npy", 2, "would replace an input"),
        ("group-norm --groups 1 --mean-out x.npy x.npy -o y.npy", 2, "would replace an input"),
        ("group-norm --groups 1 --mean-out ./y.npy x.npy -o y.npy", 2, "two outputs"),
        ("resize-bicubic --scale 2 b.safetensors -o y.raw", 1, "2x4x6 is not N x C x H x W"),
        ("resize-bicubic --scale 1e5 x.npy -o y.npy", 1, "--max-pixels"),
    ]:
        result = run(*line.split(), status=status)
        assert result.returncode != 0
        assert message in result.stderr, line
    for command in COMMANDS:
        plan = run(*command.split(), "-n", "x.npy", "-o", "y.npy").stdout.decode()
        assert plan == f"{command}\nx.npy -> y.npy\n"
    assert snapshot(tmp_path) == before
