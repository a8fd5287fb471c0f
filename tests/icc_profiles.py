"""Small ICC profiles, and a model of what converting from them to sRGB gives."""

import struct

import numpy as np

D50 = np.array([0.9642, 1, 0.8249])
D65 = (0.3127, 0.3290)
SRGB_CORNERS = [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)]
P3_CORNERS = [(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)]
BT2020_CORNERS = [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)]
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def to_xyz(corners):
    """From linear RGB under D65."""
    *columns, white = (np.array([x / y, 1, (1 - x - y) / y]) for x, y in [*corners, D65])
    matrix = np.transpose(columns)
    return matrix * np.linalg.solve(matrix, white)


def srgb_light(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def srgb_signal(light):
    light = np.clip(light, 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def in_srgb(pixels, corners=None, light=srgb_light):
    """Of the same type. Without corners, each channel is taken by itself."""
    white = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    linear = light(pixels / white)
    if corners:
        linear = linear @ np.linalg.solve(to_xyz(SRGB_CORNERS), to_xyz(corners)).T
    result = srgb_signal(linear) * white
    return (result if white == 1 else np.rint(result)).astype(pixels.dtype)


def fixed(numbers):
    return np.rint(np.ravel(numbers) * 65536).astype(">i4").tobytes()


def assemble(name, kind, space, connection, tags):
    text = name.encode("latin-1") + b"\0"
    description = b"desc" + struct.pack(">II", 0, len(text)) + text + bytes(78)
    tags = {"desc": description, "wtpt": b"XYZ \0\0\0\0" + fixed(D50), **tags}
    table, data = struct.pack(">I", len(tags)), b""
    for tag, value in tags.items():
        table += struct.pack(">4sII", tag.encode(), 132 + 12 * len(tags) + len(data), len(value))
        data += value + bytes(-len(value) % 4)
    header = struct.pack(">I4xI", 128 + len(table + data), 0x2100000) + kind + space + connection
    return (
        ((header + bytes(12) + b"acsp").ljust(68, b"\0") + fixed(D50)).ljust(128, b"\0")
        + table
        + data
    )


def curve(gamma):
    if gamma:
        return b"para" + bytes(8) + fixed([gamma])
    return b"para\0\0\0\0\0\3\0\0" + fixed([2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045])


def rgb_profile(name, corners, gamma=None):
    matrix = to_xyz(corners)
    gains = (BRADFORD @ D50) / (BRADFORD @ matrix.sum(axis=1))
    adapted = np.linalg.solve(BRADFORD, gains[:, None] * BRADFORD @ matrix)
    tags = {f"{c}XYZ": b"XYZ \0\0\0\0" + fixed(adapted[:, i]) for i, c in enumerate("rgb")}
    return assemble(
        name, b"mntr", b"RGB ", b"XYZ ", tags | {f"{c}TRC": curve(gamma) for c in "rgb"}
    )


def gray_profile(name, gamma=None):
    return assemble(name, b"mntr", b"GRAY", b"XYZ ", {"kTRC": curve(gamma)})


def cmyk_profile(name):
    """Its inks are duller than those of the formula, and mix linearly in Lab."""
    c, m, y, k = np.indices((2, 2, 2, 2))
    lightness = (100 - 30 * c - 35 * m - 10 * y) * (1 - k)
    a, b = (55 * m - 30 * c) * (1 - k), (70 * y - 35 * c) * (1 - k)
    grid = np.stack([lightness * 652.8, (a + 128) * 256, (b + 128) * 256], axis=-1)
    ramp = b"\0\0\xff\xff"
    table = b"mft2\0\0\0\0\4\3\2\0" + fixed(np.eye(3)) + b"\0\2\0\2" + ramp * 4
    table += np.rint(grid).astype(">u2").tobytes() + ramp * 3
    return assemble(name, b"prtr", b"CMYK", b"Lab ", {"A2B0": table})


DISPLAY_P3 = rgb_profile("Display P3", P3_CORNERS)
