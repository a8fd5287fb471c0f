"""GeoTIFF tags follow the pixels. Each pixel here holds its own place on the earth."""

from xml.etree import ElementTree

import numpy as np
import pytest

from image_files import need_format, opened, read
from scenes import scene
from support import noise, run

SCALE, TIEPOINTS, MATRIX, KEYS, TEXT, RPC = 33550, 33922, 34264, 34735, 34737, 50844
GDAL_METADATA = 42112
AREA, POINT = 1, 2
NORTH_UP = {SCALE: [2.0, 3.0, 0.0], TIEPOINTS: [4.0, 6.0, 0.0, 100.0, 500.0, 0.0]}
TURNED = {MATRIX: [2.0, 1, 0, 100, 0.5, -3, 0, 500, 0, 0, 0, 0, 0, 0, 0, 1]}
CONTROL_POINTS = {TIEPOINTS: [0.0, 0, 0, 100, 500, 0, 40, 0, 0, 180, 520, 0, 0, 30, 0, 130, 410, 0]}


@pytest.fixture(autouse=True, scope="module")
def library():
    need_format("tiff")


def keys(raster_type):
    return {KEYS: [1, 1, 0, 2, 1025, 0, 1, raster_type, 1026, TEXT, 6, 0], TEXT: b"a map|"}


def places(tags, width, height):
    """The x and y of each pixel's centre, by the GeoTIFF standard."""
    centre = 0 if tags[KEYS][7] == POINT else 0.5
    rows, columns = np.mgrid[:height, :width] + centre
    pixels = np.dstack([columns, rows, np.ones_like(rows)])
    if MATRIX in tags:
        return pixels @ np.reshape(tags[MATRIX], (4, 4))[:2, [0, 1, 3]].T
    ties = np.reshape(tags[TIEPOINTS], (-1, 6))
    if SCALE in tags:
        return ties[0, 3:5] + (pixels[..., :2] - ties[0, :2]) * tags[SCALE][:2] * [1, -1]
    return pixels @ np.linalg.solve(np.c_[ties[:, :2], [1] * 3], ties[:, 3:5])


def geotiff(tags, **layout):
    """Pillow opens only one band of floats, so the two coordinates are folded into one."""
    return scene(np.float32(places(tags, 40, 30) @ [1, 7]), tags=tags, **layout)


def assert_in_place(data, margin=0):
    image = opened(data)
    expected = places(image.tag_v2, *image.size) @ [1, 7]
    inner = np.s_[margin : image.height - margin, margin : image.width - margin]
    np.testing.assert_allclose(read(data)[inner], expected[inner], atol=0.5 if margin else 1e-3)
    assert image.tag_v2[TEXT] == "a map|"


@pytest.mark.parametrize("raster_type", [AREA, POINT])
@pytest.mark.parametrize(
    "tags", [NORTH_UP, TURNED, CONTROL_POINTS], ids=["scale", "matrix", "points"]
)
def test_every_pixel_keeps_its_place(tags, raster_type):
    data = geotiff({**tags, **keys(raster_type)}, order=">")
    for chain, margin in [
        ("convert", 0),
        ("crop --box 7,5,20,11", 0),
        ("flip --vertical", 0),
        ("turn --to portrait + crop --box 1,2,9,9", 0),
        ("resize --size 20x15 --filter box", 0),
        ("resize --size 100x45 --filter bilinear", 2),
        ("pad --size 46x36", 3),
        ("affine --rotate 25 + crop --center 14", 1),
    ]:
        result = run(*chain.split(), "-f", "tiff", stdin=data)
        assert result.stderr == ""
        assert_in_place(result.stdout, margin)


@pytest.mark.parametrize("options", [[], ["--keep-metadata"]])
def test_tiles_keep_a_scale_and_a_tiepoint(options, tmp_path):
    (tmp_path / "a.tif").write_bytes(geotiff({**NORTH_UP, **keys(AREA)}, order=">"))
    run("tile", "--size", 16, *options, tmp_path / "a.tif", "-o", f"{tmp_path}/tiles/")
    tiles = [path.read_bytes() for path in tmp_path.glob("tiles/*.tif")]
    assert len(tiles) == 6
    for data in tiles:
        assert_in_place(data)
        assert opened(data).tag_v2[SCALE] == (2, 3, 0)


def test_an_orientation_is_a_move_too():
    assert_in_place(
        run("convert", "-f", "tiff", stdin=geotiff({**NORTH_UP, **keys(AREA), 274: 6})).stdout
    )


def test_in_place(tmp_path):
    path = tmp_path / "a.tif"
    path.write_bytes(geotiff({**NORTH_UP, **keys(POINT)}))
    run("crop", "--center", 12, "--in-place", path)
    assert_in_place(path.read_bytes())
    perspective = ["affine", "--matrix", "1,0,0.001,0,1,0,0,0,1"]
    assert "GeoTIFF" in run(*perspective, "--in-place", path, status=1).stderr


def test_what_cannot_follow_is_dropped_with_a_warning():
    data = geotiff({**NORTH_UP, **keys(AREA), RPC: np.arange(1.0, 93)})
    for chain, kept in [
        ("affine --matrix 1,0,0.001,0,1,0,0,0,1", set()),
        ("affine --rotate 10", {MATRIX, KEYS}),
    ]:
        result = run(*chain.split(), "-f", "tiff", stdin=data)
        assert {SCALE, TIEPOINTS, MATRIX, KEYS, RPC} & set(opened(result.stdout).tag_v2) == kept
        assert "cannot follow" in result.stderr
    assert "GeoTIFF" in run("convert", "-f", "npy", stdin=data).stderr


def test_band_names_and_scales_do_not_pass_to_other_bands():
    text = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>'
    data = scene(np.zeros((8, 8, 5), np.uint8), tags={GDAL_METADATA: text.encode()})
    crop = ["crop", "--center", 4, "--keep-metadata", "-f", "tiff"]
    assert text.encode() in run(*crop, stdin=data).stdout
    assert text.encode() not in run(*crop, "--bands", "4,3,2,1,0", stdin=data).stdout


def test_info_tells_of_the_georeference_and_no_data():
    pixels = noise(8, 8, 1, np.uint16)
    assert b"(" not in run("info", stdin=scene(pixels)).stdout
    assert run("info", stdin=geotiff(NORTH_UP | keys(AREA))).stdout.endswith(b"(GeoTIFF)\n")
    assert run("info", stdin=scene(pixels, no_data=7)).stdout.endswith(b"(no-data 7)\n")


@pytest.mark.parametrize(
    ("chain", "keeps_units"),
    [
        ("crop --center 4", True),
        ("gauss -s 1", True),
        ("stretch", False),
        ("equalize", False),
        ("convert --depth 16", False),
    ],
)
def test_scales_stay_only_while_the_numbers_measure_the_same(chain, keeps_units):
    items = """<GDALMetadata>
      <Item name="STATISTICS_MEAN" sample="0">31.5</Item>
      <Item name="OFFSET" sample="0" role="offset">-273</Item>
      <Item name="SCALE" sample="0" role="scale">0.1</Item>
      <Item name="UNITTYPE" sample="0" role="unittype">K</Item>
      <Item name="DESCRIPTION" sample="0" role="description">role="scale"</Item>
    </GDALMetadata>"""
    data = scene(np.uint8(np.arange(64).reshape(8, 8)), tags={GDAL_METADATA: items.encode()})
    result = run(*chain.split(), "--keep-metadata", "-f", "tiff", stdin=data)
    kept = ElementTree.fromstring(opened(result.stdout).tag_v2[GDAL_METADATA])
    units = ["OFFSET", "SCALE", "UNITTYPE"] if keeps_units else []
    assert [item.get("name") for item in kept] == [*units, "DESCRIPTION"]
