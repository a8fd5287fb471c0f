"""Bands against tifffile, GeoTIFF against rasterio, Lab against Pillow, stretch against OpenCV."""

import io

import cv2
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image, ImageCms
from rasterio.control import GroundControlPoint
from rasterio.rpc import RPC
from rasterio.transform import Affine, RPCTransformer
from rasterio.windows import Window

from image_files import assert_reads_as, convert, read, saved
from support import apply, assert_same, noise, run

pytestmark = pytest.mark.usefixtures("in_empty_folder")

NORTH_UP = Affine(10, 0, 399960, 0, -10, 5300040)


def samples(count, dtype):
    values = np.atleast_3d(noise(70, 45, count, np.float32))
    if np.dtype(dtype).kind == "f":
        return (values * 2000 - 500).astype(dtype)
    low, high = max(np.iinfo(dtype).min, -(2**24)), min(np.iinfo(dtype).max, 2**24)
    return (low + np.float64(values) * (high - low)).astype(dtype)


def decoded(pixels):
    return (pixels if pixels.dtype in (np.uint8, np.uint16) else np.float32(pixels)).squeeze()


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "count, options",
    [
        (2, {"planarconfig": "contig", "compression": "lzw", "predictor": True}),
        (4, {"planarconfig": "separate", "rowsperstrip": 7, "byteorder": ">"}),
        (13, {"planarconfig": "separate", "tile": (16, 32), "compression": "zstd"}),
        (256, {"planarconfig": "contig", "tile": (32, 16), "bigtiff": True}),
    ],
)
def test_tifffile(count, options, dtype):
    pixels, stream = samples(count, dtype), io.BytesIO()
    stored = pixels.transpose(2, 0, 1) if options["planarconfig"] == "separate" else pixels
    tifffile.imwrite(stream, stored, photometric="minisblack", **options)
    assert_reads_as(stream.getvalue(), decoded(pixels))
    assert_same(tifffile.imread(io.BytesIO(convert(stream.getvalue(), "tiff"))), decoded(pixels))


def write_scene(pixels, raster_type="Area", **options):
    height, width, count = pixels.shape
    with rasterio.open(
        "scene.tif", "w", "GTiff", width, height, count, dtype=pixels.dtype, **options
    ) as scene:
        scene.update_tags(AREA_OR_POINT=raster_type)
        scene.write(pixels.transpose(2, 0, 1))


@pytest.mark.parametrize("raster_type", ["Area", "Point"])
@pytest.mark.parametrize("transform", [NORTH_UP, NORTH_UP * Affine.rotation(20)])
@pytest.mark.parametrize("crs", ["EPSG:32633", "+proj=laea +lat_0=47.5 +lon_0=13.25 +ellps=GRS80"])
def test_rasterio(crs, transform, raster_type):
    pixels = samples(13, "i2")
    write_scene(pixels, raster_type, crs=crs, transform=transform, nodata=-9999, tiled=True)
    run("convert", "scene.tif", "-o", "same.tif")
    run("crop", "--box", "9,4,30,20", "scene.tif", "-o", "crop.tif")
    run("resize", "--size", "28x60", "scene.tif", "-o", "resize.tif")
    run("flip", "--vertical", "scene.tif", "-o", "flip.tif")
    run("tile", "--size", 32, "scene.tif", "-o", "tiles/")
    with rasterio.open("scene.tif") as scene:
        for name, window, moved in [
            ("same.tif", Window(0, 0, 70, 45), None),
            ("crop.tif", Window(9, 4, 30, 20), None),
            ("tiles/scene_x38_y13.tif", Window(38, 13, 32, 32), None),
            ("resize.tif", None, Affine.scale(70 / 28, 45 / 60)),
            ("flip.tif", None, Affine(1, 0, 0, 0, -1, 45)),
        ]:
            with rasterio.open(name) as result:
                expected = scene.window_transform(window) if window else scene.transform * moved
                np.testing.assert_allclose(result.transform, expected, rtol=0, atol=1e-6)
                assert (result.crs, result.nodata, result.count) == (scene.crs, -9999, 13)
                assert result.tags()["AREA_OR_POINT"] == raster_type
                assert not window or np.array_equal(result.read(), scene.read(window=window))


def test_control_points_and_polynomials():
    points = [
        GroundControlPoint(y, x, 13 + x / 99, 47 - y / 99) for y, x in [(0, 0), (9, 60), (40, 3)]
    ]
    write_scene(samples(2, "u2"), gcps=points, crs="EPSG:4326")
    chain = "crop --box 10,5,60,40 + resize --size 30x10 scene.tif -o small.tif"
    run(*chain.split())
    with rasterio.open("small.tif") as small:
        found = [(p.row, p.col, p.x, p.y) for p in small.gcps[0]]
        np.testing.assert_allclose(
            found, [((p.row - 5) / 4, (p.col - 10) / 2, p.x, p.y) for p in points]
        )

    one, across, up = (list(np.eye(20)[term]) for term in range(3))
    rpcs = RPC(0, 100, 47, 0.1, one, up, 22, 22, 13, 0.1, one, across, 35, 35)
    write_scene(samples(2, "u2"), rpcs=rpcs)
    run(*chain.split())
    places = []
    for name in ("scene.tif", "small.tif"):
        with rasterio.open(name) as image, RPCTransformer(image.rpcs) as model:
            places.append(model.rowcol(13.03, 47.02, op=float))
    np.testing.assert_allclose(places[1], (np.array(places[0]) - [5, 10]) / [4, 2])


def test_lab_as_pillow_converts_it():
    lab = Image.fromarray(noise(64, 64)).convert("LAB")
    profiles = map(ImageCms.createProfile, ["LAB", "sRGB"])
    # Pillow's own convert interpolates in a table, which is coarse at the edge of sRGB.
    exact = ImageCms.buildTransform(*profiles, "LAB", "RGB", flags=ImageCms.Flags.NOOPTIMIZE)
    assert_same(read(saved(lab, "TIFF")), np.array(ImageCms.applyTransform(lab, exact)), 1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_stretch_as_opencv_normalises(dtype):
    pixels = (noise(99, 60, 3, dtype) * 0.3 + 40).astype(dtype)
    top = 1 if dtype == np.float32 else np.iinfo(dtype).max
    expected = cv2.normalize(pixels, None, 0, top, cv2.NORM_MINMAX)
    assert_same(apply("stretch", pixels), expected, 1e-4 if dtype == np.float32 else 1)
