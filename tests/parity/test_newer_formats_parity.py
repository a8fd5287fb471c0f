"""GIF, AVIF, HEIC and JPEG XL as the peers write and read them; profiles; JPEG's options."""

import io

import imagecodecs
import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms, ImageSequence

from heif_files import widened
from icc_profiles import DISPLAY_P3, P3_CORNERS, fixed, rgb_profile
from image_files import assert_reads_as, convert, opened, read, saved, write
from support import assert_same, data_folder, noise, run


def photo(channels=3, size=(83, 61)):
    """Smooth enough for the lossy codecs, and with sides that fit no block."""
    bands = [Image.fromarray(noise(6, 5, 1, seed=seed)).resize(size) for seed in range(channels)]
    return np.dstack(bands).squeeze()


def deepened(pixels, bits):
    return pixels if bits == 8 else (pixels * ((2**bits - 1) / 255)).astype(np.uint16)


def as_libvips_reads(data, **options):
    return pyvips.Image.new_from_buffer(data, "", **options).numpy()


def all_frames(data, folder):
    (folder / "in").write_bytes(data)
    run("convert", "--frames", "all", folder / "in", "-f", "npy", "-o", f"{folder}/out/")
    return np.stack([np.load(path) for path in sorted(folder.glob("out/*.npy"))])


def visible(pixels):
    """As RGBA, and black where nothing shows."""
    if pixels.shape[-1] == 3:
        return np.insert(pixels, 3, 255, axis=-1)
    return pixels * (pixels[..., 3:] > 0)


@pytest.mark.parametrize("disposal", [1, 2, 3])
@pytest.mark.parametrize("background", [0, 255])
def test_gif_animations(tmp_path, disposal, background):
    frames = [Image.new("RGBA", (120, 90), (9, 99, 199, background)) for _ in range(5)]
    for number, frame in enumerate(frames):
        frame.paste(Image.fromarray(photo(size=(40, 30))), (15 * number, 9 * number))
    data = saved(frames[0], "GIF", save_all=True, append_images=frames[1:], disposal=disposal)
    ours = visible(all_frames(data, tmp_path))
    # Unless a frame has a transparent index, libvips gives black where the canvas is cleared.
    theirs = visible(as_libvips_reads(data, n=-1)).reshape(ours.shape)
    assert_same(ours[..., :3], theirs[..., :3])
    assert background == 255 or np.array_equal(ours, theirs)
    if disposal == 1:
        pillows = [np.array(each.convert("RGBA")) for each in ImageSequence.Iterator(opened(data))]
        assert_same(ours, visible(np.stack(pillows)))


@pytest.mark.parametrize("bits", [8, 10, 12])
@pytest.mark.parametrize(
    "channels, layout", [(1, "yuv400"), (3, "yuv420"), (3, "yuv422"), (3, "yuv444"), (4, "yuv420")]
)
def test_avif(channels, layout, bits):
    pixels = deepened(photo(channels), bits)
    data = imagecodecs.avif_encode(pixels, 80, bitspersample=bits, pixelformat=layout, speed=10)
    # libavif converts 8-bit colours through libyuv where it has that, which rounds more coarsely.
    tolerance = 2 if bits == 8 else 0
    assert_reads_as(data, widened(imagecodecs.avif_decode(data), bits), tolerance=tolerance)


def test_avif_animations(tmp_path):
    frames = np.stack([np.roll(photo(), 3 * number, axis=1) for number in range(6)])
    data = imagecodecs.avif_encode(frames, 80, speed=10)
    assert_same(all_frames(data, tmp_path), imagecodecs.avif_decode(data), tolerance=2)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_peers_read_our_avif(channels):
    pixels = photo(channels)
    png = saved(pixels, "PNG")
    assert_same(imagecodecs.avif_decode(convert(png, "avif", "--quality", 100)), pixels)
    lossy = as_libvips_reads(convert(png, "avif", "--subsampling", 444))
    assert_same(lossy[..., 0] if channels == 1 else lossy, pixels, tolerance=6)


def heif_by_libvips(pixels, compression="hevc", orientation=1, **options):
    image = pyvips.Image.new_from_array(pixels)
    image = image.copy(interpretation="srgb" if pixels.dtype == np.uint8 else "rgb16")
    image.set_type(pyvips.GValue.gint_type, "orientation", orientation)
    return image.heifsave_buffer(compression=compression, Q=90, effort=0, **options)


@pytest.mark.parametrize("bits", [8, 10, 12])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("size", [(84, 62), (83, 61), (9, 7)])
def test_heic(size, channels, bits):
    pixels = deepened(photo(channels, size), 8 if bits == 8 else 16)
    data = heif_by_libvips(pixels, bitdepth=bits, subsample_mode="off")
    # libvips shifts deep samples up, where we scale them.
    expected = widened(as_libvips_reads(data) >> (0 if bits == 8 else 16 - bits), bits)
    assert_reads_as(data, expected, tolerance=1 if bits == 8 else 65535 >> bits - 1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", ["hevc", "av1"])
def test_orientations_as_libheif_writes_and_reads_them(compression, orientation):
    data = heif_by_libvips(photo(), compression, orientation, subsample_mode="off")
    assert_same(read(data), as_libvips_reads(data), tolerance=2)
    ours = convert(data, "avif", "--no-orient", "--quality", 100)
    assert_same(as_libvips_reads(ours), read(data))


def test_a_real_photo_with_half_the_colour_samples():
    pixels = np.array(Image.open(sorted(data_folder("kodak").glob("*.png"))[0]))
    data = heif_by_libvips(pixels, subsample_mode="on")
    # Versions of libheif fill in the colour samples differently.
    assert np.abs(read(data) - as_libvips_reads(data).astype(int)).mean() < 0.7


@pytest.mark.parametrize("lossless", [True, False])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_jxl(channels, bits, lossless):
    options = {"lossless": True} if lossless else {"distance": 1.0}
    data = imagecodecs.jpegxl_encode(deepened(photo(channels), bits), **options)
    # Newer versions of libjxl dither what they round to 8 bits.
    tolerance = 0 if lossless else 1 if bits == 8 else 64
    assert_reads_as(data, imagecodecs.jpegxl_decode(data), tolerance=tolerance)


def test_the_profiles_of_real_photos():
    srgb = ImageCms.createProfile("sRGB")
    profiles = {}
    for path in sorted(data_folder("photos").rglob("*.JPEG")):
        with Image.open(path) as image:
            profiles[image.info.get("icc_profile"), image.mode] = path
    tagged = {key: path for key, path in profiles.items() if key[0]}
    assert len(tagged) > 3
    for (profile, _), path in tagged.items():
        image = opened(path.read_bytes())
        # A profile for other pixels than the image's is ignored.
        expected = image.convert("RGB")
        if profile[16:20].decode().strip() == {"L": "GRAY"}.get(image.mode, image.mode):
            expected = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
        ours = read(path.read_bytes(), "--srgb", "--no-orient", "--channels", 3)
        # One that is sRGB to within a few levels is not applied.
        assert_same(ours, np.array(expected), tolerance=3)


def test_srgb_against_libvips():
    data = saved(photo(), "PNG", icc_profile=DISPLAY_P3)
    theirs = pyvips.Image.new_from_buffer(data, "").icc_transform("srgb", embedded=True)
    assert_same(read(data, "--srgb"), theirs.numpy(), tolerance=3)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2", "4:4:4"])
def test_jpeg_is_written_as_pillow_writes_it(subsampling, progressive):
    options = ["--subsampling", subsampling, *["--progressive"] * progressive]
    theirs = saved(photo(), "JPEG", quality=95, subsampling=subsampling, progressive=progressive)
    assert write(photo(), "jpg", *options) == theirs


def test_lossy_jxl_with_a_profile_that_has_no_short_form():
    """Each channel has its own gamma, so the file must keep the profile itself."""
    profile = rgb_profile("Odd", P3_CORNERS, 2).replace(fixed([2]), fixed([1.6]), 1)
    image = pyvips.Image.new_from_array(photo()).copy(interpretation="srgb")
    image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    ours = read(image.jxlsave_buffer(distance=0.1))
    assert np.abs(ours - image.icc_transform("srgb", embedded=True).numpy().astype(int)).mean() < 1
