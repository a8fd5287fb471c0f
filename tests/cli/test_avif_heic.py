"""Reading AVIF and HEIC, which share a container, and writing AVIF."""

import json

import numpy as np
import pytest
from PIL import Image, ImageOps

import heif_files as files
from heif_files import CODED, heif, picture, plain, scene, widened
from icc_profiles import BT2020_CORNERS, DISPLAY_P3, P3_CORNERS, in_srgb
from image_files import assert_reads_as, convert, need_library, opened, read, refusal, saved, write
from phone_photos import MAKE, ORIENTATION, THUMBNAIL, XMP, phone_exif
from support import assert_same, noise, run


@pytest.fixture(params=["avif", "heic"])
def kind(request):
    need_library({"avif": "libavif", "heic": "libheif"}[request.param])
    return request.param


@pytest.fixture
def avif():
    need_library("libavif")


def described(data):
    return json.loads(run("info", "--json", stdin=data).stdout)[0]


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("name, channels", [("rgb", 3), ("gray", 1)])
def test_depths_and_alpha(kind, name, channels, bits):
    colors, alpha = picture(kind, f"{name}{bits}"), files.auxiliary(kind, f"gray{bits}")
    expected = widened(scene(channels, bits), bits)
    assert_reads_as(heif(kind, colors), expected)
    assert_same(
        read(heif(kind, colors, alpha)), np.dstack([expected, widened(scene(1, bits), bits)])
    )
    assert described(heif(kind, colors))["stored_depth"] == bits


def test_premultiplied_alpha(kind):
    colors = picture(kind)
    colors.references = {"prem": [2]}
    pixels, alpha = read(heif(kind, colors, files.auxiliary(kind))), scene(1)[..., None]
    valid = np.broadcast_to(alpha > 0, scene().shape)
    expected = np.minimum(scene() * 255.0 / np.maximum(alpha, 1), 255)
    assert np.abs(pixels[..., :3] - expected)[valid].max() < 2


@pytest.mark.parametrize("left_to_right", [None, 0, 1])
@pytest.mark.parametrize("quarters", range(4))
def test_a_crop_a_turn_and_a_mirror(kind, quarters, left_to_right):
    boxes = [files.crop(6, 2, 60, 50), files.turn(quarters)]
    stored = scene()[2:52, 6:66]
    upright = np.rot90(stored, quarters)
    if left_to_right is not None:
        boxes.append(files.mirror(left_to_right))
        upright = np.flip(upright, left_to_right)
    data = plain(kind, *boxes)
    assert_same(read(data), upright)

    unturned = opened(convert(data, "png", "--no-orient"))
    assert_same(np.array(unturned), stored)
    assert_same(np.array(ImageOps.exif_transpose(unturned)), upright)


def test_alpha_is_turned_with_its_colours(kind):
    boxes = [files.crop(6, 2, 60, 50), files.turn(1), files.mirror(1)]
    alpha = files.auxiliary(kind)
    alpha.properties += boxes
    expected = np.fliplr(np.rot90(np.dstack([scene(), scene(1)])[2:52, 6:66]))
    assert_same(read(heif(kind, picture(kind, "rgb8", *boxes), alpha)), expected)


def test_a_heic_may_be_cropped_after_it_is_turned():
    need_library("libheif")
    data = plain("heic", files.turn(1), files.crop(3, 10, 40, 55, of=(64, 72)))
    assert_reads_as(data, np.rot90(scene())[10:65, 3:43])


def test_a_grid_of_tiles_as_phones_write(kind):
    data = heif(kind, *files.grid(kind, 130, 100, files.turn(3)))
    assert_reads_as(data, np.rot90(np.tile(scene(), (2, 2, 1))[:100, :130], 3))
    assert not described(data)["more_frames"]


@pytest.mark.parametrize("quarters, orientation", [(0, 1), (3, 6), (2, 3)])
def test_what_exif_says_of_the_orientation_does_not_count(kind, quarters, orientation):
    colors = picture(kind, "rgb8", files.turn(quarters))
    data = heif(kind, colors, files.exif(phone_exif(">")), files.xmp(XMP))
    assert_same(read(data), np.rot90(scene(), quarters))
    assert not opened(convert(data, "jpg")).getexif()
    for options, left in [((), 1), (["--no-orient"], orientation)]:
        written = convert(data, "jpg", "--keep-metadata", *options)
        exif = opened(written).getexif()
        assert (exif[MAKE], exif.get(ORIENTATION, 1)) == ("cam", left)
        assert b'tiff:Orientation="%d" dc:creator="Ann"' % left in written
        assert THUMBNAIL not in written


def test_exif_gains_the_orientation_that_it_lacks(kind):
    exif = Image.Exif()
    exif.update({MAKE: "a long name", 305: "software"})
    data = heif(kind, picture(kind, "rgb8", files.turn(1)), files.exif(exif.tobytes()[6:]))
    written = opened(convert(data, "jpg", "--keep-metadata", "--no-orient"))
    assert dict(written.getexif()) == {**exif, ORIENTATION: 8}


def test_a_photo_with_a_gain_map(kind):
    """As iPhones have written them since iOS 18: the EXIF describes two items."""
    gains = files.auxiliary(kind, urn="urn:com:apple:photo:2020:aux:hdrgainmap", of=[1, 3])
    mapped = files.Item("tmap", bytes(62), [files.size(72, 64)], {"dimg": [1, 2]})
    data = heif(kind, picture(kind), gains, mapped, files.exif(phone_exif(">"), of=[1, 3]))
    result = run("convert", "--keep-metadata", "-f", "png", stdin=data)
    assert_same(np.array(opened(result.stdout)), scene())
    assert result.stderr == "" and (
        kind == "avif" or opened(result.stdout).getexif()[MAKE] == "cam"
    )


def test_profiles_and_colour_codes(kind):
    need_library("lcms2")
    tagged = plain(kind, files.profile(DISPLAY_P3))
    coded = heif(kind, picture(kind, codes=files.color_codes(primaries=12)))
    assert opened(convert(tagged, "png")).info["icc_profile"] == DISPLAY_P3
    assert "icc_profile" not in opened(convert(plain(kind), "png")).info
    assert described(coded)["profile"] == "Display P3"
    for data in [tagged, coded, convert(coded, "png")]:
        assert_same(read(data), scene())
        assert_same(read(data, "--srgb"), in_srgb(scene(), P3_CORNERS), tolerance=1)


def test_a_heic_grid_takes_its_colour_codes_from_its_tiles():
    need_library("libheif")
    need_library("lcms2")
    whole = files.grid("heic", 130, 100)[0]
    whole.properties.remove(files.color_codes())
    tile = picture("heic", codes=files.color_codes(primaries=12))
    assert described(heif("heic", whole, *[tile] * 4))["profile"] == "Display P3"


def nits_of_pq(signal):
    root = signal ** (32 / 2523)
    return 1e4 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (
        8192 / 1305
    )


def nits_of_hlg(signal):
    a = 0.17883277
    upper = (np.exp((signal - 0.5 + a * np.log(4 * a)) / a) + 1 - 4 * a) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2


@pytest.mark.parametrize("transfer, nits", [(16, nits_of_pq), (18, nits_of_hlg)])
def test_high_dynamic_range_is_fitted_into_srgb(kind, transfer, nits):
    def light(signal):
        relative = nits(signal) / 203
        return np.where(relative <= 0.5, relative, 1 - 0.25 / np.maximum(relative, 0.5))

    need_library("lcms2")
    data = heif(kind, picture(kind, "rgb10", codes=files.color_codes(9, transfer)))
    expected = in_srgb(widened(scene(3, 10), 10), BT2020_CORNERS, light)
    assert_same(read(data, "--srgb"), expected, tolerance=256)


def test_a_masks_labels_are_not_scaled(kind):
    assert_same(read(heif(kind, picture(kind, "gray10")), "--mask"), scene(1, 10))


def test_damage_and_limits(kind):
    whole = plain(kind)
    for length in [20, 100, len(whole) - 200, len(whole) - 1]:
        assert "cut short" in refusal(whole[:length])
    start = whole.index(b"mdat") + 4
    garbled = refusal(whole[:start] + b"\xff" * (len(whole) - start), is_quiet=False)
    assert "damaged" in garbled or "cut short" in garbled
    assert "damaged" in refusal(whole.replace(b"iloc", b"junk"))
    assert "--max-pixels" in refusal(whole, "--max-pixels", 72 * 64 - 1)
    assert "limit" in refusal(whole.replace(files.size(72, 64), files.size(60000, 60000)))

    tiles = files.grid(kind, 30000, 30000)
    tiles[0].properties[0] = files.size(130, 100)
    refusal(heif(kind, *tiles))


@pytest.mark.parametrize("frames, jobs", [("all", 1), ("all", 3), ("2", 1)])
def test_the_frames_of_an_avif(avif, tmp_path, frames, jobs):
    run(
        "convert",
        "--frames",
        frames,
        "-j",
        jobs,
        CODED / "frames.avif",
        "-f",
        "npy",
        "-o",
        tmp_path,
    )
    wanted = range(4) if frames == "all" else [2]
    for path, number in zip(sorted(tmp_path.glob("*.npy")), wanted, strict=True):
        assert_same(np.load(path), scene(4, frame=number))


def test_the_default_is_the_first_frame_with_a_warning(avif):
    assert_same(read((CODED / "frames.avif").read_bytes()), scene(4))
    assert "several frames" in run("convert", CODED / "frames.avif", "-f", "png").stderr
    limited = run("info", "--frames", "all", "--max-frames", 3, CODED / "frames.avif", status=1)
    assert "more than 3" in limited.stderr


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_avif_is_lossless_at_100(avif, channels):
    pixels = noise(37, 21, channels)
    assert_same(read(convert(saved(pixels, "PNG"), "avif", "--quality", 100)), pixels)


def test_avif_keeps_12_of_16_bits_and_says_so(avif):
    pixels = noise(37, 21, 3, np.uint16)
    result = run("convert", "--quality", 100, "-f", "avif", stdin=write(pixels, "png"))
    assert "fewer bits" in result.stderr
    assert_same(read(result.stdout), pixels, tolerance=9)
    assert run("convert", "-f", "avif", stdin=result.stdout).stderr == ""


def test_quality_and_subsampling_of_avif(avif):
    def error(*options):
        return np.abs(read(write(scene(), "avif", *options)) - scene().astype(int)).mean()

    errors = [error("--subsampling", each) for each in ["444", "422", "420"]]
    assert errors[0] < 1 and errors[0] < errors[1] < errors[2] < error("--quality", 20)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_avif_carries_an_orientation_that_is_not_applied(avif, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    original = saved(noise(9, 6), "PNG", exif=exif, icc_profile=DISPLAY_P3, dpi=(300, 300))
    data = convert(original, "avif", "--no-orient", "--quality", 100)
    result = opened(convert(data, "png"))
    assert_same(np.array(result), np.array(ImageOps.exif_transpose(opened(original))))
    assert (result.info["icc_profile"], round(result.info["dpi"][0])) == (DISPLAY_P3, 300)


def test_avif_in_place(avif, tmp_path):
    depths = files.auxiliary("avif", urn="urn:mpeg:mpegB:cicp:systems:auxiliary:depth")
    refused = {
        "frames": (CODED / "frames.avif").read_bytes(),
        "depth map": heif("avif", picture("avif"), depths),
        "dynamic range": heif("avif", picture("avif", "rgb10", codes=files.color_codes(9, 16))),
    }
    for name, data in refused.items():
        (tmp_path / "a.avif").write_bytes(data)
        assert name in run("flip", "--vertical", "--in-place", tmp_path / "a.avif", status=1).stderr
        assert (tmp_path / "a.avif").read_bytes() == data

    (tmp_path / "a.avif").write_bytes(heif("avif", picture("avif"), files.xmp(XMP)))
    run("flip", "--vertical", "--in-place", tmp_path / "a.avif")
    assert_same(read((tmp_path / "a.avif").read_bytes()), scene()[::-1])
    assert b'dc:creator="Ann"' in (tmp_path / "a.avif").read_bytes()
