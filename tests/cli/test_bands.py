"""Images of any number of channels: reading, picking, each step, tensors and writing."""

import json
import re
import tarfile

import numpy as np
import pytest
from PIL import Image

from handmade import tiff
from image_files import assert_reads_as, convert, need_format, opened, read, refusal, saved
from scenes import ASSOCIATED, EXTRA_SAMPLES, GRAY, RGB, UNASSOCIATED, scene, through
from support import DTYPES, assert_same, noise, npy_bytes, run, white

pytestmark = pytest.mark.usefixtures("in_empty_folder")

COUNTS = [2, 4, 5, 13, 37, 256]

# Between them these reach every stage and kernel that bands can.
CHAINS = [
    "convert --depth 8",
    "convert --depth 16",
    "convert --depth f32",
    "stretch --per-channel",
    "stretch --per-channel --percentile 5,90 --depth 8",
    "stretch --range 10%,70% --depth f32",
    *(f"resize --size 17x29 --filter {name}" for name in ["nearest", "bilinear", "lanczos"]),
    "resize --size 7x5 --reducing-gap 2",
    "resize --size 31x9 --like torchvision",
    "resize --size 31x9 --like skimage --filter bilinear",
    *(
        f"resize --size {size} --like opencv --filter {name}"
        for size, name in [
            ("23x11", "bilinear"),
            ("29x17", "bilinear"),
            ("51x17", "bicubic"),
            ("13x7", "box"),
            ("29x17", "lanczos"),
        ]
    ),
    "resize-bicubic --size 53x15",
    "bucket --size 16 --multiple 4",
    "select --min-side 4",
    "crop --box=-3,4,30,30",
    "random-crop --size 12 --scale 1,1 --ratio 1,1",
    "pad --size 60x31 --fill 25%",
    "pad --size 60x31 --border reflect",
    "flip --horizontal + flip --vertical",
    "turn --to portrait",
    *(f"affine --rotate 20 --fill 50% --filter {f}" for f in ["nearest", "bilinear", "bicubic"]),
    "affine --rotate 20 --border reflect",
    "erase --box 3,4,20,9 --fill 75%",
    "tile --size 32x16 + resize --size 9",
    "grid --tile 16 --rule internvl --max-tiles 4",
    *(f"mean -k {size}" for size in [3, 15]),
    *(f"median -k {size}" for size in [3, 5, 9]),
    "gauss -s 1.3",
    "sharpen",
    "convolve --kernel ../kernel.txt",
    "morph --op open -k 3",
    "morph --op gradient -k 9 --shape disc",
]

# What a step that needs colours cannot do without.
NEEDED = {
    "lut": "--invert",
    "adjust": "--brightness 1.2",
    "jitter": "--brightness 0.5",
    "flatfield": "--auto 5",
    "color": "--to hsv",
    "deconvolve": "--psf gauss:1",
    "threshold": "--otsu",
}


@pytest.fixture(autouse=True, scope="module")
def library():
    need_format("tiff")


def bands_to_check(count):
    return range(count) if count <= 5 else [0, 3, 4, count - 2, count - 1]


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    """Each count of bands in each type, and some of those bands as images of their own."""
    folder = tmp_path_factory.mktemp("bands")
    for count in COUNTS:
        for dtype in DTYPES:
            name = f"{count}-{np.dtype(dtype)}"
            pixels = noise(46, 22, count, dtype)
            np.save(folder / f"{name}.npy", pixels)
            for band in bands_to_check(count):
                np.save(folder / f"{name}-{band}.npy", pixels[..., band])
    return folder


@pytest.mark.parametrize("chain", CHAINS)
def test_each_band_equals_that_band_alone(chain, crossing, tmp_path):
    (tmp_path / "kernel.txt").write_text("0 0.25 0\n0.5 0.5 -0.25\n0 0.125 0\n")
    words = chain.replace("..", str(tmp_path)).split()
    run(*words, *crossing.iterdir(), "-j", 1, "-o", "out/")
    for count in COUNTS:
        for dtype in map(np.dtype, DTYPES):
            results = [*tmp_path.glob(f"out/{count}-{dtype}[._]*")]
            assert results
            for path in results:
                together = np.load(path)
                assert together.shape[2] == count
                for band in bands_to_check(count):
                    alone = np.load(str(path).replace(f"-{dtype}", f"-{dtype}-{band}"))
                    assert np.array_equal(together[..., band], alone), (path.name, band)


def test_every_other_step_refuses_bands():
    listing = run("help", "steps").stdout.decode()
    others = set(re.findall(r"^  (\S+)", listing, re.M)) - {chain.split()[0] for chain in CHAINS}
    assert {"gray", "canny", "equalize"} <= others
    data = scene(noise(20, 20, 5))
    # The two policies may draw only geometry, and trim has a test of its own.
    for step in others - {"rand-augment", "trivial-augment", "trim"}:
        result = run(step, *NEEDED.get(step, "").split(), stdin=data, status=None)
        if "this build has no" not in result.stderr:
            assert (result.returncode, "--bands" in result.stderr) == (1, True), step


@pytest.mark.parametrize("count", [2, 13, 256])
def test_trim_cuts_every_band_alike(count):
    pixels = noise(12, 9, count) // 2
    page = np.pad(pixels, [(3, 4), (5, 2), (0, 0)], constant_values=255)
    assert_same(through("trim", scene(page))[0], pixels)


@pytest.mark.parametrize("extension", ["png", "jpg", "bmp", "ppm", "pam", "pfm"])
@pytest.mark.parametrize("count", [2, 4, 13])
def test_other_formats_refuse_bands(extension, count):
    result = run("convert", "-f", extension, stdin=scene(noise(9, 9, count)), status=1)
    assert f"{count} bands" in result.stderr and "--bands" in result.stderr


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("tile", [None, (16, 16)])
@pytest.mark.parametrize("count, dtype", [(2, "f4"), (3, "u2"), (13, "u2"), (256, "u1")])
def test_tiff_is_read_and_written_whole(count, dtype, tile, planar):
    pixels = noise(37, 21, count, np.dtype(dtype).type)
    data = scene(pixels, planar=planar, tile=tile)
    assert_reads_as(data, pixels)
    assert_reads_as(data, pixels[..., [1, count - 1, 1]], "--bands", f"1,{count - 1},1")
    assert_same(read(convert(data, "tiff")), pixels)


def test_limits():
    assert "limit of 256" in refusal(scene(noise(2, 2, 257)))
    assert "from 1 to 256" in refusal(npy_bytes(noise(300, 300, 257)))
    for data in (scene(noise(20, 10, 8)), npy_bytes(noise(20, 10, 8))):
        assert "--max-pixels" in refusal(data, "--max-pixels", 399)
        read(data, "--max-pixels", 400)
    assert "samples a row" in refusal(scene(noise(2, 2, 200)), "+", "resize", "--size", "9999999x1")


@pytest.mark.parametrize("shape", [(3, 24, 20), (13, 16, 16), (6, 20, 300)])
def test_an_array_with_its_channels_first_is_not_taken_for_bands(shape):
    assert "channels last" in refusal(npy_bytes(np.zeros(shape, np.uint8)))


def test_picking_from_any_format():
    rgba = noise(9, 7, 4)
    png = saved(rgba, "PNG")
    assert_same(read(png, "--bands", "2,1,0"), rgba[..., 2::-1])
    assert_same(read(png, "--bands", "3"), rgba[..., 3])
    assert opened(convert(png, "png", "--bands", "1,3")).mode == "LA"
    assert "--bands" in run("convert", "--bands", "3,1", "-f", "png", stdin=png, status=1).stderr
    assert "band 4, but it has only 4" in refusal(png, "--bands", "0,4")
    for wrong in ["-1", "1.5", "256", "red"]:
        run("convert", f"--bands={wrong}", stdin=png, status=2)


@pytest.mark.parametrize("command", ["pack", "select --min-side 1"])
def test_commands_that_copy_files_pick_too(command, tmp_path):
    pixels = noise(9, 7, 5)
    (tmp_path / "a.tif").write_bytes(scene(pixels))
    run(*command.split(), "--bands", "3,2,1", "a.tif", "-o", "out.tar", cwd=tmp_path)
    with tarfile.open(tmp_path / "out.tar") as archive:
        [image] = [name for name in archive.getnames() if ".tif" in name]
        assert_same(read(archive.extractfile(image).read()), pixels[..., [3, 2, 1]])


def test_masks_are_not_picked_from(tmp_path):
    pixels, labels = noise(12, 8, 13, np.uint16), noise(12, 8, 1)
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
    (tmp_path / "images/a.tif").write_bytes(scene(pixels))
    Image.fromarray(labels).save("masks/a.png")
    options = ["--dtype", "u16", "--layout", "nhwc", "--masks", "masks"]
    run("tensorize", "--bands", "7,3,2", *options, "images", "-o", "x.npy")
    assert_same(np.load("x.npy")[0], pixels[..., [7, 3, 2]])
    assert_same(np.load("x.masks.npy").squeeze(), labels)
    assert "one channel" in refusal(npy_bytes(noise(12, 8, 6)), "--mask")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("chain", ["resize --size 11", "gauss", "affine --rotate 30"])
def test_a_declared_alpha_weights_every_band(chain, dtype):
    pixels = noise(25, 19, 6, dtype)
    together, _ = through(chain, scene(pixels, alpha=True))
    for band in (0, 4):
        alone, _ = through(chain, scene(pixels[..., [band, 5]], alpha=True))
        # Bytes of gray and alpha have a warp of their own.
        assert_same(together[..., [band, 5]], alone, dtype == np.uint8 and "affine" in chain)
    assert (
        b"bands+alpha"
        in run("info", "--json", stdin=convert(scene(pixels, alpha=True), "tif")).stdout
    )


def test_colours_with_more_bands_still_serve_as_colours():
    pixels = noise(9, 7, 5)
    for extras, channels in [([0, 0], [0, 1, 2]), ([2, 0], [0, 1, 2, 3]), ([0, 2], [0, 1, 2, 4])]:
        original = tiff(pixels, RGB, tags={EXTRA_SAMPLES: extras})
        for data in (original, convert(original, "tiff")):
            assert_same(read(data), pixels)
            result = run("convert", "-f", "png", stdin=data)
            assert_same(np.array(opened(result.stdout)), pixels[..., channels])
            assert "--bands" in result.stderr


def test_an_associated_alpha_leaves_later_bands_alone():
    pixels = np.full((3, 3, 5), [10, 20, 30, 51, 40], np.uint8)
    data = tiff(pixels, RGB, tags={EXTRA_SAMPLES: [ASSOCIATED, 0]})
    assert read(data)[0, 0].tolist() == [50, 100, 150, 51, 40]


def test_gray_and_alpha_with_one_band_are_not_rgb():
    pixels = noise(9, 7, 3)
    decoded, said = through("convert", tiff(pixels, GRAY, tags={EXTRA_SAMPLES: [UNASSOCIATED, 0]}))
    assert_same(decoded, pixels[..., :2])
    assert "2 of its 3" in said


def test_an_array_of_four_is_rgba_only_where_colours_are_needed():
    pixels = noise(9, 7, 4)
    assert_same(np.array(opened(convert(npy_bytes(pixels), "png"))), pixels)
    assert "taken for alpha" in run("tensorize", stdin=npy_bytes(pixels)).stderr
    declared = "convert --channels 4 + resize --size 5"
    assert_same(through(declared, npy_bytes(pixels))[0], through(declared, saved(pixels, "PNG"))[0])


@pytest.mark.parametrize(
    "chain",
    ["resize --size 5", "gauss", "pad --size 12 --fill 9", "convert -f tiff", "stats"],
)
def test_an_alpha_that_is_not_declared_draws_a_warning_where_it_matters(chain):
    def warns(*words, channels=4):
        return "if it is alpha" in run(*words, stdin=npy_bytes(noise(9, 7, channels))).stderr

    assert warns(*chain.split()) and warns(*chain.split(), channels=2)
    assert not warns(*chain.split(), channels=5)
    assert not warns(*chain.split(), "--bands", "0,1,2,3")
    assert not warns("convert", "--channels", 4, "+", *chain.split())
    assert not warns("crop", "--center", 3, "-f", "npy")


@pytest.mark.parametrize("channels", [3, 4, 5])
def test_untensorize_says_when_a_tiff_lacks_what_may_be_alpha(channels, tmp_path):
    np.save(tmp_path / "rows.npy", np.zeros((2, channels, 9, 7), np.uint8))
    for extension in ["npy", "tiff"]:
        result = run(
            "untensorize", "rows.npy", "-f", extension, "-o", f"{extension}/", cwd=tmp_path
        )
        assert ("if it is alpha" in result.stderr) == (extension == "tiff" and channels == 4)


def test_fill_takes_a_value_for_each_band():
    data = scene(noise(4, 4, 5))
    assert through("pad --size 6 --fill 1,2,3,4,5", data)[0][0, 0].tolist() == [1, 2, 3, 4, 5]
    assert through("pad --size 6 --fill white", data)[0][0, 0].tolist() == [255] * 5
    assert "3 values for 5" in refusal(data, "+", "pad", "--size", 6, "--fill", "1,2,3")
    five = "1,2,3,4,5"
    assert "5 values for 3" in refusal(
        npy_bytes(noise(4, 4)), "+", "pad", "--size", 6, "--fill", five
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("count", [1, 2, 4, 13, 256])
def test_stats_feed_tensorize_and_untensorize_undoes_it(count, dtype, tmp_path):
    images = [np.atleast_3d(noise(12, 10, count, dtype, seed)) for seed in range(2)]
    (tmp_path / "in").mkdir()
    for index, pixels in enumerate(images):
        (tmp_path / f"in/{index}.tif").write_bytes(scene(pixels))
    pasted = run("stats", "--channels", "all", "in").stdout.decode().splitlines()[-1].split()
    run("tensorize", *pasted, "in", "-o", "x.npy")

    shares = np.stack(images).transpose(0, 3, 1, 2) / white(dtype)
    mean, std = (f(shares, axis=(0, 2, 3), keepdims=True) for f in (np.mean, np.std))
    assert_same(np.load("x.npy"), np.float32((shares - mean) / std), 2e-5)
    assert len(json.loads((tmp_path / "x.npy.json").read_text())["mean"]) == count
    depth = {np.uint8: "8", np.uint16: "16", np.float32: "f32"}[dtype]
    run("untensorize", "x.npy", "--depth", depth, "-f", "npy", "-o", "back/")
    assert_same(np.atleast_3d(np.load("back/1.npy")), images[1], 1e-6)


def test_all_channels_with_one_mean(tmp_path):
    (tmp_path / "in").mkdir()
    images = {f"{count}": noise(8, 6, count) for count in (5, 7)}
    for name, pixels in images.items():
        (tmp_path / f"in/{name}.tif").write_bytes(scene(pixels))
    options = ["tensorize", "--channels", "all", "--mean", 0.5, "--std", 0.25]
    run(*options, "in", "-o", "tensors/")
    run("untensorize", "tensors", "-f", "npy", "-o", "back/")
    for name, pixels in images.items():
        assert_same(np.load(f"back/{name}.npy"), pixels)

    run(*options, "in/7.tif", "-o", "x.npy")
    assert json.loads((tmp_path / "x.npy.json").read_text())["std"] == [0.25] * 7
    assert run(*options, "in", "-o", "both.npy", status=None).returncode in (1, 3)
    assert "unlike" in run("stats", "in", status=1).stderr


@pytest.mark.parametrize(
    "options",
    ["--dtype u8", "--dtype f16 --layout nhwc", "--size 9", "--pad-to 16", "--group-norm {}"],
)
def test_each_band_of_a_tensor_equals_that_band_alone(options):
    pixels = noise(12, 8, 6)

    def tensor(image, groups):
        words = f"tensorize --channels all {options.format(groups)}"
        return through(words, scene(image))[0]

    axis = 3 if "nhwc" in options else 1
    alone = np.concatenate([tensor(pixels[..., band], 1) for band in range(6)], axis)
    assert_same(tensor(pixels, 6), alone)


@pytest.mark.parametrize(
    "options, status, message",
    [
        ("", 1, "--channels all"),
        ("--channels 4", 1, "--bands"),
        ("--channels all --mean 1,2,3", 1, "it has 5 channels"),
        ("--channels all --mean 1,2,3 --std 1,2", 2, "--std has 2 values"),
        ("--channels all --group-norm 2", 1, "must divide"),
        ("--channels all --preset clip", 2, "--bands"),
    ],
)
def test_what_tensorize_refuses(options, status, message):
    data = scene(noise(8, 8, 5))
    assert message in run("tensorize", *options.split(), stdin=data, status=status).stderr


def test_commands_that_only_look(tmp_path):
    for name in ("a.tif", "b.tif"):
        (tmp_path / name).write_bytes(scene(noise(40, 40, 13, np.uint16)))
    np.save("c.npy", noise(40, 40, 13, np.uint16))
    described = json.loads(run("info", "--json", "a.tif").stdout)[0]
    assert (described["channels"], described["color"]) == (13, "bands")
    assert b"b.tif" in run("check", "--near", 4, "a.tif", "b.tif", status=None).stdout
    run("compare", "a.tif", "b.tif")
    run("compare", "a.tif", "c.npy")
    run("flip", "--vertical", "a.tif", "--preview", "sheet.png")


@pytest.mark.parametrize(("dtype", "no_data"), [(np.uint16, 65535), (np.float32, -9999)])
def test_a_preview_makes_a_scene_visible_and_shows_its_central_tile(dtype, no_data, tmp_path):
    pixels = np.full((300, 300, 13), no_data, dtype)
    pixels[100:200, 100:200] = [3000, 1000, 600, *[9000] * 10]
    pixels[-1, -1] = 5000
    (tmp_path / "a.tif").write_bytes(scene(pixels, no_data=no_data))
    assert "rescales" in run("tile", "--size", 100, "a.tif", "--preview", "sheet.png").stderr
    for cell in np.split(np.asarray(Image.open("sheet.png")), 2):
        assert list(cell[len(cell) // 2, cell.shape[1] // 2]) == [153, 51, 31]


def test_in_place_keeps_every_band_or_the_file(tmp_path):
    pixels = noise(9, 7, 5)
    (tmp_path / "a.tif").write_bytes(scene(pixels, photometric=RGB))
    run("flip", "--vertical", "--in-place", "a.tif")
    assert "bands" in run("lut", "--invert", "--in-place", "a.tif", status=1).stderr
    assert_same(read((tmp_path / "a.tif").read_bytes()), pixels[::-1])


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u4", "u8"])
def test_integers_are_read_by_value(dtype):
    limits = np.iinfo(dtype)
    low, high = max(limits.min, 1 - 2**24), min(limits.max, 2**24 - 1)
    values = np.random.default_rng(0).integers(low, high, (9, 7, 5), dtype, endpoint=True)
    swapped = values.astype(values.dtype.newbyteorder(">"))
    arrays = map(npy_bytes, [values, swapped, np.asfortranarray(values)])
    for data in (scene(values), scene(values, planar=True, order=">"), *arrays):
        assert_reads_as(data, np.float32(values))
    labels, _ = through("tensorize --mask --dtype i64", npy_bytes(values[..., 0]))
    assert labels.squeeze().tolist() == values[..., 0].tolist()


@pytest.mark.parametrize("dtype", ["i4", "u4", "u8"])
def test_integers_past_a_float_are_rounded_with_a_warning_but_labels_never(dtype):
    values = np.array([[1, 2**24 + 1]], dtype)
    for data in (scene(values), npy_bytes(values)):
        pixels, said = through("convert", data)
        assert pixels.tolist() == [[1, 2**24]] and "rounded" in said
        assert "past the limit" in refusal(data, "--mask")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("photometric", [8, 9], ids=["signed", "offset"])
def test_lab_keeps_white_neutral(photometric, dtype):
    top = white(dtype)
    # White, black, mid gray, and sRGB's red under D50.
    lab = np.array([[[100, 0, 0], [0, 0, 0], [53.585, 0, 0], [54.29, 80.8, 69.89]]])
    stored = np.rint(lab * [top / 100, (top + 1) / 256, (top + 1) / 256])
    stored[..., 1:] += (top + 1) // 2 * (photometric == 9)
    rgb = read(tiff(stored.astype(dtype), photometric))[0] / top * 255
    assert rgb[:2].tolist() == [[255] * 3, [0] * 3] and len(set(rgb[2])) == 1
    np.testing.assert_allclose(rgb[2:], [[128] * 3, [255, 0, 0]], atol=3)
