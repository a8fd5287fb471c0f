"""Images that follow one another on standard input."""

import io
import resource
import shutil
import struct
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import IMGPRE, IS_SANITIZED, assert_same, noise, npy_bytes, read_json_lines, run
from trees import load, read_tar, visible

FRAMES = [noise(40, 30, seed=i) for i in range(4)]
STACK = ["tensorize", "--dtype", "u8", "--layout", "nhwc", "-o", "x.npy"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(pixels, form, **options):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, form, **options)
    return stream.getvalue()


def segment(marker, data):
    return bytes([0xFF, marker]) + struct.pack(">H", len(data) + 2) + data


def with_thumbnail(pixels):
    jpeg = saved(pixels, "JPEG")
    return jpeg[:2] + segment(0xED, saved(noise(8, 8), "JPEG")) + jpeg[2:]


def mpo(pixels):
    return saved(pixels, "MPO", save_all=True, append_images=[Image.fromarray(~pixels)])


def motion_photo(pixels):
    def box(kind, data):
        return struct.pack(">I", len(data) + 8) + kind + data

    return saved(pixels, "JPEG") + box(b"ftyp", b"mp42isom") + box(b"mdat", saved(~pixels, "JPEG"))


def pages(pixels):
    return saved(pixels, "TIFF", save_all=True, append_images=[Image.fromarray(~pixels)])


def plain_ppm(pixels):
    return b"P3 # Plain\n40 30 255\n" + " ".join(map(str, pixels.flat)).encode() + b"\n"


WRITERS = {
    "jpeg": lambda pixels: saved(pixels, "JPEG"),
    "progressive": lambda pixels: saved(pixels, "JPEG", progressive=True, restart_marker_rows=1),
    "padded": lambda pixels: saved(pixels, "JPEG") + bytes(700),
    "thumbnail": with_thumbnail,
    "mpo": mpo,
    "motion photo": motion_photo,
    "png": lambda pixels: saved(pixels, "PNG"),
    "webp": lambda pixels: saved(pixels, "WEBP", lossless=True),
    "bmp": lambda pixels: saved(pixels, "BMP"),
    "tiff": lambda pixels: saved(pixels, "TIFF"),
    "lzw": lambda pixels: saved(pixels, "TIFF", compression="tiff_lzw"),
    "ppm": lambda pixels: saved(pixels, "PPM"),
    "pbm": lambda pixels: saved(pixels[:, :, 0] > 127, "PPM"),
    "plain": plain_ppm,
}


def as_rgb(files):
    return np.stack([Image.open(io.BytesIO(file)).convert("RGB") for file in files])


@pytest.mark.parametrize("kind", WRITERS)
def test_every_image_is_read(kind):
    files = [WRITERS[kind](frame) for frame in FRAMES]
    messages = run(*STACK, stdin=b"".join(files)).stderr
    assert_same(np.load("x.npy"), as_rgb(files))
    assert "other bytes" not in messages


@pytest.mark.parametrize("kind", WRITERS)
def test_one_image_is_one_item(kind):
    file = WRITERS[kind](FRAMES[0])
    result = run("convert", "-f", "png", stdin=file)
    assert_same(as_rgb([result.stdout]), as_rgb([file]))
    assert "other bytes" not in result.stderr


def test_formats_may_be_mixed_and_bytes_may_trickle():
    files = [write(FRAMES[0]) for write in WRITERS.values()]
    data = b"".join(files)
    with subprocess.Popen([IMGPRE, *STACK], stdin=subprocess.PIPE, bufsize=0) as process:
        for start in range(0, len(data), 7):
            process.stdin.write(data[start : start + 7])
    assert process.returncode == 0
    assert_same(np.load("x.npy"), as_rgb(files))


@pytest.mark.parametrize(
    ("dtype", "channels", "form"),
    [("u2", 1, "pgm"), ("u2", 4, "pam"), ("f4", 3, "pfm"), ("f4", 1, "npy"), ("u1", 2, "npy")],
)
def test_deep_formats(dtype, channels, form):
    frames = [noise(9, 7, channels, np.dtype(dtype), seed=i) for i in range(3)]
    files = [run("convert", "-f", form, stdin=npy_bytes(frame)).stdout for frame in frames]
    results = read_tar(run("convert", "-f", "npy", "--tar", stdin=b"".join(files)).stdout)
    for result, frame in zip(results.values(), frames, strict=True):
        assert_same(np.load(io.BytesIO(result)), frame)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")
@pytest.mark.parametrize("codec", ["mjpeg", "png", "ppm", "pam", "bmp", "tiff"])
def test_ffmpeg(codec):
    source = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=64x48:rate=5:duration=1"]
    source += ["-c:v", codec]
    piped = [*source, "-f", "image2pipe", "-", "-c:v", codec, "-f", "image2", "%d.frame"]
    run(*STACK, stdin=subprocess.run(piped, stdout=subprocess.PIPE, check=True).stdout)
    stream = np.load("x.npy")
    run(*STACK, *(f"{i}.frame" for i in range(1, 6)))
    assert_same(stream, np.load("x.npy"))


def test_names_count_and_keep_the_format():
    files = [saved(FRAMES[0], "PNG"), saved(FRAMES[1], "JPEG")]
    run("gray", "-o", "out/", stdin=b"".join(files))
    assert visible(Path("out")) == ["stdin_000000.png", "stdin_000001.jpg"]
    assert Image.open("out/stdin_000001.jpg").format == "JPEG"


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("gray --frames all -o out/x.png", "-o FOLDER/"),
        ("tensorize --labels dirs -o out/x.npy", "--classes"),
        ("gray --shuffle -o out/", "imgpre convert -o FOLDER/"),
        ("gray - x.png -o out/", "imgpre convert -o FOLDER/"),
    ],
)
def test_what_many_images_cannot_do(command, advice):
    assert advice in run(*command.split(), stdin=saved(FRAMES[0], "PNG") * 2, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("form", ["PPM", "PNG", "BMP"])
def test_one_output_takes_the_first_image_and_says_so(form):
    result = run("convert", "-f", "npy", stdin=b"".join(saved(f, form) for f in FRAMES * 20))
    assert_same(np.load(io.BytesIO(result.stdout)), FRAMES[0])
    assert result.stderr.count("only the first is read") == 1 and "-o FOLDER/" in result.stderr


def test_the_pages_of_a_tiff_stay_in_it():
    run(*STACK, stdin=pages(FRAMES[0]) + pages(FRAMES[1]))
    assert_same(np.load("x.npy"), np.stack(FRAMES[:2]))


def test_a_list_of_pictures_that_are_gone_hides_no_frame():
    whole = mpo(FRAMES[0])
    first = whole[: whole.index(b"\xff\xd9\xff\xd8") + 2] + b"\n"
    run(*STACK, stdin=first * 3)
    assert_same(np.load("x.npy"), as_rgb([whole] * 3))


def test_a_trailer_after_the_only_image():
    jpeg = saved(FRAMES[0], "JPEG")
    assert run("convert", stdin=jpeg + b"Image_UTC_Data 17").stderr == ""
    result = run("convert", stdin=jpeg + b"DualShot_2" + saved(FRAMES[1], "JPEG") + b"SEFT")
    assert_same(load(result.stdout), load(jpeg))
    assert "only the first is read" in result.stderr


def test_trailers_in_a_stream_are_passed_over_and_counted():
    files = [saved(frame, "JPEG") for frame in FRAMES]
    messages = run(*STACK, stdin=files[0] + b"trailer".join([*files[1:], b""])).stderr
    assert_same(np.load("x.npy"), as_rgb(files))
    assert "after 3 of its images" in messages


@pytest.mark.parametrize("kind", ["jpeg", "png"])
@pytest.mark.parametrize("cut", [1, 3])
def test_a_frame_that_is_cut_short_fails_alone(kind, cut):
    files = [WRITERS[kind](frame) for frame in FRAMES]
    data = b"".join(file[:-300] if i == cut else file for i, file in enumerate(files))
    run(*STACK, stdin=data, status=3)
    assert_same(np.load("x.npy"), as_rgb(files[:cut] + files[cut + 1 :]))
    assert read_json_lines("x.npy.jsonl")[cut]["status"] == "failed"


def test_bytes_that_are_no_image_fail():
    data = saved(FRAMES[0], "PPM") * 2 + b"rubbish"
    assert "7 bytes after stdin_000001.pnm" in run(*STACK, stdin=data, status=3).stderr


@pytest.mark.parametrize("kind", ["jpeg", "png", "ppm"])
def test_results_flow_as_frames_arrive(kind):
    file = WRITERS[kind](FRAMES[0])
    command = [IMGPRE, "convert", "-q", "-j1", "-f", "png", "--tar"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for count in [2, 1]:
            process.stdin.write(file * count)
            process.stdin.flush()
            for _ in range(count):
                header = tarfile.TarInfo.frombuf(process.stdout.read(512), "utf-8", "strict")
                assert_same(load(process.stdout.read(-(-header.size // 512) * 512)), load(file))
        process.stdin.close()
        assert process.wait() == 0


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need the address space")
def test_memory_is_bounded():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    image = b"P5 1024 1024 255 " + bytes(1 << 20)
    command = ["crop", "--center", 2, "+", "tensorize", "-j2", "-o", "x.npy"]
    run(*command, stdin=image * 100, preexec_fn=limit)
    assert np.load("x.npy").shape == (100, 3, 2, 2)
