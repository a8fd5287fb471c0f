"""The classes that --hf-config knows, with the settings under which each meets transformers."""

from dataclasses import dataclass, field


@dataclass
class Case:
    small: dict  # settings that keep the tensors small
    changes: list = field(default_factory=list)  # each is tried on top of those
    resizes_floats: bool = False


def sides(height, width):
    return {"height": height, "width": width}


def capped(short, long):
    return {"shortest_edge": short, "longest_edge": long}


BOX = {"max_height": 49, "max_width": 71}
SCALING = {"rescale_factor": 1 / 200, "image_mean": [0.1, 0.5, 0.7], "image_std": [0.9, 0.3, 0.7]}
CROP = {"do_center_crop": True, "crop_size": sides(37, 46)}
SIZES = [{"size": size} for size in (41, [30, 51], {"shortest_edge": 33}, capped(40, 61), BOX)]

SQUARE = Case({"size": sides(40, 56), "crop_size": 35}, [SCALING, {"size": 41}])
SHORT = Case({"size": {"shortest_edge": 40}, "crop_size": 35}, [SCALING, {"size": 32}])
DETR = Case({"size": capped(48, 81)}, [SCALING, {"size": 40, "max_size": 57}])
DPT = Case(
    {"size": sides(56, 72), "size_divisor": 10, "crop_size": 35},
    [
        {"do_resize": True, "keep_aspect_ratio": True, "ensure_multiple_of": 14, "size": 98},
        {"do_resize": True, "keep_aspect_ratio": False, "ensure_multiple_of": 16},
        {"do_pad": True, "size_divisor": 13, **SCALING},
    ],
)
MASKFORMER = Case(
    {"size": capped(48, 81), "size_divisor": 8},
    [{"size": 40, "max_size": 57}, {"size": BOX, "size_divisor": 0}, {"pad_size": sides(96, 99)}],
)
PAGE = Case(
    {"size": sides(72, 48), "crop_size": 35},
    [
        {"size": sides(40, 66), "do_align_long_axis": True, **SCALING},
        {"size": [56, 64], "do_align_long_axis": True, "resample": 0},
        {"do_resize": False, "do_pad": False},
    ],
)
MERGED = Case(
    {"size": capped(4000, 20000), "patch_size": 4},
    [SCALING, {"patch_size": 3, "merge_size": 3, "temporal_patch_size": 1}, {"patch_size": 14}],
)
SPLIT = Case(
    {"size": {"longest_edge": 90}, "max_image_size": {"longest_edge": 24}},
    [
        {"size": sides(30, 70), "return_row_col_info": True, **SCALING},
        {"size": {"longest_edge": 21}},
    ],
)
PINPOINTS = [[32, 64], [64, 32], [64, 64], [96, 32], [32, 128], [128, 160]]


def more(case, *changes, resizes_floats=False):
    return Case(case.small, [*case.changes, *changes], resizes_floats)


CASES = {
    "Beit": more(SQUARE, CROP),
    "Bit": SHORT,
    "Blip": SQUARE,
    "Chameleon": SHORT,
    "ChineseCLIP": SHORT,
    "CHMv2": DPT,
    "CLIP": more(SHORT, {"use_square_size": True}, {"size": 41, "default_to_square": True}),
    "CohereCompass": MERGED,
    "ConditionalDetr": DETR,
    "ConvNext": more(SHORT, {"crop_pct": 0.95}, CROP),
    "DeformableDetr": DETR,
    "DeiT": SQUARE,
    "DepthPro": more(SQUARE, resizes_floats=True),
    "Detr": more(
        DETR,
        {"size": BOX, "pad_size": sides(50, 80)},
        {"size": sides(30, 50), "pad_and_return_pixel_mask": False},
        {"size": 32},
    ),
    "DINOv3ViT": more(SQUARE, {"resample": 3, **CROP}, resizes_floats=True),
    "Donut": PAGE,
    "DPT": DPT,
    "EfficientNet": more(
        SQUARE,
        {**SCALING, "rescale_offset": True, "rescale_factor": 1 / 127.5},
        {**SCALING, "rescale_offset": True, "do_normalize": False, "resample": 0},
    ),
    "Gemma3": SQUARE,
    "Gemma4": Case(
        {"patch_size": 2, "max_soft_tokens": 70},
        [{"pooling_kernel_size": 2, "patch_size": 3, "do_normalize": True, **SCALING}],
    ),
    "Glm46V": MERGED,
    "Glm4v": MERGED,
    "GLPN": Case({"size_divisor": 5}, [{"do_normalize": True, **SCALING}]),
    "GotOcr2": Case(
        {"size": sides(24, 32), "crop_to_patches": True},
        [{"min_patches": 2, "max_patches": 6, **SCALING}, {"size": 32}, {"max_patches": 1}],
    ),
    "GroundingDino": DETR,
    "Idefics": more(SQUARE, {"image_size": 30}),
    "Idefics3": SPLIT,
    "Levit": more(SHORT, {"size": sides(44, 50)}),
    "Llama4": Case(
        {"size": 28}, [{"size": 60, "max_patches": 6, **SCALING}, {"resize_to_max_canvas": True}]
    ),
    "Llava": more(SHORT, {"do_pad": True, **SCALING}),
    "LlavaNext": Case(
        {"size": 32, "crop_size": 32, "image_grid_pinpoints": PINPOINTS},
        [SCALING, {"size": 24, "crop_size": 24}],
    ),
    "LlavaOnevision": Case(
        {"size": sides(32, 32), "image_grid_pinpoints": PINPOINTS},
        [SCALING, {"size": sides(24, 24)}],
    ),
    "Mask2Former": MASKFORMER,
    "MaskFormer": MASKFORMER,
    "Mllama": Case({"size": 28}, [{"size": 70, "max_image_tiles": 6, **SCALING}]),
    "MobileNetV1": SHORT,
    "MobileNetV2": SHORT,
    "MobileViT": SHORT,
    "Nougat": PAGE,
    "Owlv2": Case({"size": 60}, [SCALING, {"size": sides(50, 90)}], resizes_floats=True),
    "OwlViT": SQUARE,
    "PI0": Case({"size": BOX, "pad_size": sides(50, 80), "crop_size": 35}, [SCALING]),
    "Pixtral": Case(
        {"size": {"longest_edge": 90}, "patch_size": 4, "crop_size": 8},
        [{"size": sides(60, 100), "patch_size": sides(7, 7), **SCALING}],
    ),
    "PoolFormer": more(SHORT, {"size": sides(44, 50)}, {"size": [44, 44]}, {"crop_pct": None}),
    "PPChart2Table": SQUARE,
    "PPFormulaNet": PAGE,
    "PromptDepthAnything": DPT,
    "Pvt": SQUARE,
    "Qwen2VL": more(MERGED, {"min_pixels": 9000, "max_pixels": 12000}, {"max_pixels": 5000}),
    "RfDetr": more(DETR, {"size": sides(56, 56)}, resizes_floats=True),
    "RTDetr": Case(
        {"size": sides(40, 56)},
        [{"do_normalize": True, **SCALING}, {"size": BOX, "do_pad": True, "pad_size": 71}],
    ),
    "Sam": Case({"size": {"longest_edge": 75}, "pad_size": sides(80, 75)}, [SCALING]),
    "Sam2": SQUARE,
    "Sam3": SQUARE,
    "Segformer": SQUARE,
    "Siglip": SQUARE,
    "Siglip2": Case(
        {"patch_size": 4, "max_num_patches": 100}, [{"max_num_patches": 999, **SCALING}]
    ),
    "SmolVLM": SPLIT,
    "Swin2SR": Case({"size_divisor": 4}, [{"size_divisor": 32, "rescale_factor": 0.01}]),
    "TextNet": more(SHORT, {"size_divisor": 7}),
    "Tipsv2": more(SQUARE, {"do_normalize": True, **SCALING}),
    "Tipsv2Dpt": SQUARE,
    "ViT": more(
        SQUARE,
        *SIZES,
        *({"resample": resample} for resample in (0, 1, 3)),
        CROP,
        {"size": 30, "default_to_square": False, **CROP},
        {"size": BOX, "do_pad": True, "pad_size": sides(50, 80)},
        {"do_normalize": None, "image_mean": 0.25},
    ),
    "Yolos": Case({"size": capped(96, 400)}, [SCALING, {"size": BOX}, {"size": capped(16, 200)}]),
}
