"""Writes each fuzz target's first inputs to FOLDER/TARGET/seeds. Usage: seeds.py FOLDER"""

import gzip
import io
import json
import lzma
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import gif_files
import handmade
import heif_files
from icc_profiles import DISPLAY_P3
from image_files import icc_profile, saved, write
from phone_photos import phone_exif, phone_photo
from support import DTYPES, ROOT, noise, npy_bytes, run
from trees import make_classes, make_tar

PIXELS = noise(19, 18) // 64 * 85
PHOTO = Image.fromarray(PIXELS)
EXIF = Image.Exif()
EXIF.update({274: 6, 282: 300, 283: 300, 296: 2})
METADATA = {"exif": EXIF.tobytes(), "icc_profile": icc_profile(), "dpi": (300, 300)}


def our_own(*extensions):
    images = [noise(9, 5, channels, dtype) for channels in (1, 2, 3, 4) for dtype in DTYPES]
    return [write(image, extension) for extension in extensions for image in images]


def pillows(file_format, modes, **options):
    return [saved(PHOTO.convert(mode), file_format, **options) for mode in modes.split()]


def bmp():
    yield from our_own("bmp") + pillows("BMP", "1 P RGB")
    runs = bytes.fromhex("0207 0003 01020300 0000 0002 0201 0109 0000 0904 0001")
    for bits in (4, 8):
        yield handmade.bmp(5, 4, bits, runs, compression=8 // bits, palette=PIXELS[0, :16])
    yield handmade.bmp(2, 2, 16, bytes(8), compression=3, masks=(0xF800, 0x7E0, 0x1F))
    yield handmade.bmp(2, 2, 1, bytes(8), version=12, palette=PIXELS[0, :2])


def jpeg():
    yield from pillows("JPEG", "L RGB CMYK", **METADATA)
    yield from pillows("JPEG", "L RGB", progressive=True)
    yield phone_photo("JPEG") + b"a trailer"
    yield saved(PHOTO, "MPO", save_all=True, append_images=[PHOTO])


def fast_jpeg():
    photo = PHOTO.resize((70, 41))
    photo.paste("white", (0, 16, 70, 32))
    for image, sampling in [(photo.convert("L"), 0), (photo, 0), (photo, 1), (photo, 2)]:
        for quality in (5, 75, 100):
            for more in ({}, {"optimize": True}):
                yield saved(image, "JPEG", subsampling=sampling, quality=quality, **more)
        yield with_restarts(image, sampling)


def with_restarts(image, sampling):
    """Each row of MCUs is the scan of a file of its own, as old Pillows write no restarts."""
    width, height = 16 if sampling else 8, 16 if sampling == 2 else 8
    tops = range(0, image.height, height)
    rows = [image.crop((0, top, image.width, top + height)) for top in tops]
    whole, *files = [saved(part, "JPEG", subsampling=sampling) for part in [image, *rows]]
    header = whole.index(b"\xff\xda")
    scan = header + 2 + whole[header + 3]
    data = b"".join(file[scan:-1] + bytes([0xD0 + i % 8]) for i, file in enumerate(files))
    interval = b"\xff\xdd\0\4\0" + bytes([-(-image.width // width)])
    return whole[:header] + interval + whole[header:scan] + data[:-1] + b"\xd9"


def png():
    yield from our_own("png") + pillows("PNG", "1 L LA P RGB RGBA", compress_level=0)
    yield phone_photo("PNG")
    yield from pillows("PNG", "L P", transparency=1, **METADATA)
    yield saved(PHOTO, "PNG", save_all=True, append_images=[PHOTO.rotate(90)])


def pnm():
    yield from our_own("pnm", "pbm", "pam", "pfm")
    yield from [b"P1 3 2 010 1 0 1", b"P2 2 1 # note\n15\n0 15\n", b"P3 1 1 999 1 20 300\n"]
    yield b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 200\nTUPLTYPE CMYK\nENDHDR\nabcd"


def tiff():
    yield from our_own("tiff") + pillows("TIFF", "P PA CMYK YCbCr")
    yield from pillows("TIFF", "1", compression="group4")
    for compression in ("jpeg", "tiff_lzw", "packbits"):
        yield from pillows("TIFF", "L YCbCr", compression=compression)
    yield saved(PHOTO, "TIFF", save_all=True, append_images=[PHOTO], dpi=(300, 300))
    yield saved(PHOTO, "TIFF", tiffinfo={270: "text", 700: b"<x/>", 34665: {36867: "2020"}})
    yield handmade.tiff(np.eye(9, dtype="i4") * [[1], *[[0]] * 8], 1, omit=0, tags={42113: b"0"})
    for layout in ({"planar": True}, {"tile": (16, 16), "big": True, "order": ">"}):
        yield handmade.tiff(PIXELS, 2, 12, deflate=False, **layout)
        yield handmade.tiff(noise(3, 3, 2, float).astype("f2"), 0, tags={338: 1}, **layout)


def webp():
    for lossless in (False, True):
        yield from pillows("WEBP", "RGB RGBA", lossless=lossless)
    yield saved(PHOTO, "WEBP", save_all=True, append_images=[PHOTO.rotate(90)], **METADATA)


def gif():
    indices = noise(5, 9, 1) // 2
    frames = [gif_files.frame(indices, (n, 1), n, n or None, interlaced=n > 1) for n in range(4)]
    return [*pillows("GIF", "P L"), gif_files.gif(8, 8, *frames)]


def boxed(extension):
    files = heif_files
    turned = files.picture(
        extension, "gray8", files.crop(2, 2, 8, 8), files.turn(1), files.mirror(0)
    )
    hdr = files.picture(extension, "rgb10", codes=files.color_codes(9, 16))
    yield files.heif(extension, turned, files.exif(phone_exif(">"), of=[3, 1]), files.xmp(b"<x/>"))
    yield files.heif(extension, hdr, files.auxiliary(extension, "gray10"))
    yield files.plain(extension, files.profile(DISPLAY_P3))


def avif():
    yield from boxed("avif")
    yield heif_files.heif("avif", *heif_files.grid("avif", 130, 100))
    yield (heif_files.CODED / "frames.avif").read_bytes()


def heic():
    return boxed("heic")


def jxl():
    return [path.read_bytes() for path in sorted(heif_files.CODED.glob("*.jxl"))]


def npy(shapes=((), (3,), (2, 3, 2, 2))):
    for shape in shapes:
        for dtype in ("?", "u1", ">u2", "f2", ">f4", "f8", "i8"):
            values = np.arange(np.prod(shape)).reshape(shape)
            yield from (npy_bytes(np.array(values, dtype, order=order)) for order in "CF")


def safetensors():
    for dtype in ("u1", "f2", "f4", "f8"):
        yield handmade.safetensors(x=np.ones((2, 3), dtype))
        yield handmade.safetensors(images=np.ones((2, 1, 2, 2), dtype), labels=np.arange(2))


def exif():
    for byte_order in "<>":
        EXIF.endian = byte_order
        yield from (EXIF.tobytes(), EXIF.tobytes()[6:])


def in_dialects(*texts):
    for text in texts:
        yield text.encode()
        yield text.replace("\n", "\r\n").replace(",", ";").encode("utf-8-sig")
        yield text.replace(",", "\t").encode("utf-16")


def tables():
    config = {
        "image_processor_type": "CLIPImageProcessor",
        "size": {"shortest_edge": 224},
        "crop_size": {"height": 224, "width": 224},
        "resample": 3,
        "do_center_crop": True,
        "image_mean": [0.5, 0.5, 0.5],
        "image_std": 0.25,
        "rescale_factor": 1 / 255,
    }
    numbers = 'A curve\nin,out\n0,0\n\n"128",2.5e1\n255,255\n'
    return in_dialects(numbers, "0;0,5\n1;1,5\n", "a.jpg\n./b c.png\0d\n", json.dumps(config))


def mask_map():
    return in_dialects(
        "A map\n7,1\nroad,8,300\n*,255\n",
        "0 0 0 0\n128 64 0 1\n",
        "id,name,r,g,b\n1,road,128,64,0\n",
        'color;id\n#804000;1\n"(0, 0, 7)";2\n',
        '{"7": 1, "*": "2"}',
    )


def labels():
    return in_dialects(
        'Name,Label\ncat/a.jpg,cat\nb,cat\n"dog/c d.jpeg","a ""dog"""\n',
        "cat/a.jpg,0\ndog/a,7\n",
        "cat\ndog\n",
        '{"classes": ["cat", "dog"]}',
        "file,cat,dog\ncat/a.jpg,1,0\nb.png,1,1\n",
        "name;score\ncat/a.jpg;0,5\nb.png;-2e3\n",
        "cat/a.jpg,cat|dog\nb.png,\"['cat', 'dog']\"\nb.png,cow\n",
        '{"file_name": "cat/a.jpg", "label": [0, 2]}\n{"file_name": "b.png", "label": []}\n',
        '[{"path": "cat/a.jpg", "label": 0.5}, {"path": "b", "label": null}]',
        '{"cat/a.jpg": "cat", "b.png": "e\\u0301"}',
        '{"name": "a", "label": [1], "label_type": "multi", "class_count": 2, "classes": ["b"],'
        ' "imgpre_recipe": "0"}',
    )


def chain():
    texts = [
        "resize --short 256 --filter lanczos --like pillow + crop --center 224x200 --round floor",
        "tensorize --preset imagenet --size 96 --dtype f16 --layout nhwc --order bgr",
        "tensorize --mean .5,.4,.3 --std=1 --divide 255 --group-norm 3 --eps 1e-5 --unbiased",
        "gray --weights '1,2,3' + threshold --sauvola --block 31 --sensitivity \"0.2\" --invert",
        "affine --rotate 30 --scale 2,1 --shear 0,.1 --expand + affine --matrix 1,0,0,0,1,0",
        "gauss -s1.5 -k 5 + median -k 3 + sobel --axis x --signed + canny --low 1\\0 --high 20",
        "lut --cuts 64,128 --levels 0,100,255 + equalize --clahe --tiles 4x2 + color --to lab",
        "flatfield --auto 31 + marr-hildreth -s 2 + resize-bicubic --scale 2,3 --align-corners",
        "convert --depth 16 --channels 4 --alpha drop --max-pixels 1M --no-orient",
        "pad --multiple 32 --fill 1,2,3 + flip --vertical --mask --mask-fill 0 --",
        "random-crop --size 8..9x7 --scale 8%..1 --ratio .5,2 + flip --vertical --chance 50%",
        "affine --rotate -9..9 --translate 0..1,2 --rotate 5 --fill 0..50% + median -k3..5",
        "resize --max-area 99..1K + crop --random 9 + tile --size 6 + gauss -s .1..2 --copies 2",
        "rand-augment --ops 9 --fill 50% + trivial-augment --filter bicubic + erase --ratio 1..9",
        "jitter --hue .5 --contrast 0,3 + adjust --autocontrast --sharpness 9 + lut --solarize 1%",
        "morph --op tophat -k 9x4 --shape disc + sharpen --radius 7 + equalize --like pillow",
    ]
    return [text.encode() for text in texts]


def archive():
    link = tarfile.TarInfo()
    link.type, link.linkname = tarfile.SYMTYPE, "./0.png"
    note = b'{"name": "a/b.png", "label": 1, "class": "a", "imgpre_recipe": "00"}'
    members = {"0.json": note, "0.cls": b"1", "0.png": b"pixels", "link.png": link}
    for compression in ("", "gz"):
        yield make_tar({**members, "n.tar": gzip.compress(make_tar(members))}, compression)
    yield lzma.compress(make_tar(members) * 2 + b"trailer")
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", method) as file:
            file.writestr("a/é.png", b"pixels")
            with file.open("b.png", "w", force_zip64=True) as member:
                member.write(b"pixels")
        yield stream.getvalue()


def coco():
    shapes = [
        {"bbox": [4, 5, 20, 10.5], "area": 9, "note": {"a": [1, None]}},
        {"segmentation": [[5, 5, 30, 6, 18, 12, 20, 28], [1, 1, 9, 1, 9, 4]], "iscrowd": 0},
        {"segmentation": {"size": [30, 40], "counts": [200, 40, 300, 7, 653]}, "iscrowd": 1},
        {"segmentation": {"size": [30, 40], "counts": "03Xo0U1jPOiNh4"}},
        {"keypoints": [9, 9, 2, 20, 14, 1], "num_keypoints": 2},
        {"caption": "no place"},
    ]
    for shape in shapes:
        document = {
            "images": [{"id": 1, "file_name": "x/a.png", "width": 40, "height": 30}],
            "annotations": [{"id": 2, "image_id": 1, "category_id": 3, **shape}],
            "categories": [{"id": 3, "name": "cat", "keypoints": ["left_ear", "right_ear"]}],
        }
        yield json.dumps(document).encode()


def yolo():
    return [b"0 0.5 0.5 0.4 0.2 0.9\n1 .1 .1 .9 .2 .5 .4 .4 .9\n2 0,5 0,5 1 1 0,4 0,4 2 # a note\n"]


def voc():
    box = "<bndbox><xmin>5</xmin><ymin>6</ymin><xmax>30</xmax><ymax>20.5</ymax></bndbox>"
    polygon = "<polygon><x1>5</x1><y1>6</y1><x2>30</x2><y2>6</y2><x3>9</x3><y3>20</y3></polygon>"
    text = (
        '<?xml version="1.0"?><annotation><source a="&amp;"><b/></source><size><width>40</width>'
        f"<height>30</height></size><object><name>cat</name><truncated>0</truncated>{box}{polygon}"
        f"<part><name>head</name>{box}</part></object></annotation>"
    )
    return [text.encode(), text.encode("utf-16")]


def stream():
    image = Image.fromarray(noise(9, 7))
    frames = [npy_bytes(noise(3, 2)), b"P2 1 1 9 4\n", b"Pf 1 1 -1\n\0\0\0\0"]
    for form in ("JPEG", "MPO", "PNG", "WEBP", "BMP", "TIFF", "PPM", "GIF"):
        file = io.BytesIO()
        more = {"save_all": True, "append_images": [image]} if form in ("MPO", "TIFF") else {}
        image.save(file, form, **more)
        frames.append(file.getvalue())
    return [frame * 2 + b"\0\0\0\x10ftypmp42isom" + frames[0] for frame in frames]


def stored_in(folder):
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".jsonl":
            yield path.with_suffix(".json").read_bytes() + b"\0" + path.read_bytes()
        elif path.name.startswith(".imgpre") or ".index." in path.name:
            yield path.read_bytes()


def stored():
    commands = [
        "tensorize --size 4 --labels dirs --part 0/2 -o a.npy",
        "tensorize --size 4 --dtype i8 --quant-scale 0.1 --annotations labels -o b.npy",
        "resize --size 4 + tensorize --patch 2 --nest 1 --arrays spatial_shapes -o c.npy",
        "tile --size 9 + tensorize --channels all --dtype u8 -o d.npy",
        "tensorize --size 4 --labels dirs -o e/",
        "pack --labels dirs --part 1/2 -o f/",
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_classes(folder / "in", 2)
        (folder / "in/cat/00.png").rename(folder / "in/cat/\udce9\n\\.png")
        (folder / "in/dog/bad.png").touch()
        (folder / "labels/dog").mkdir(parents=True)
        (folder / "labels/dog/01.txt").write_text("0 0.5 0.5 0.4 0.2\n")
        for command in commands:
            assert run(*command.split(), "in", cwd=folder, status=None).returncode in (0, 3)
        return [*stored_in(folder), *stored_in(ROOT / "tests/frozen/v1")]


def main(folder):
    makers = [bmp, chain, exif, jpeg, labels, npy, png, pnm, safetensors, tables, tiff, webp]
    makers += [avif, gif, heic, jxl, coco, voc, yolo, stored]
    seeds = {make.__name__: make() for make in makers}
    seeds["fast-jpeg"] = fast_jpeg()
    seeds["archive"] = archive()
    seeds["stream"] = stream()
    seeds["mask_map"] = mask_map()
    seeds["npy-image"] = npy([(4, 5), (4, 5, 3)])
    for target, files in seeds.items():
        (folder / target / "seeds").mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(files):
            (folder / target / "seeds" / str(number)).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
