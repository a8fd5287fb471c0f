/* The defaults are those of transformers 5.17. */
#include "chain/models/hf/classes.h"

#include <string.h>

#include "chain/models/hf/rules.h"

static const struct hf_normalisation half = { { 0.5, 0.5, 0.5 }, { 0.5, 0.5, 0.5 } };
static const struct hf_normalisation neutral = { { 0, 0, 0 }, { 1, 1, 1 } };
static const struct hf_normalisation ones = { { 1, 1, 1 }, { 1, 1, 1 } };
static const struct hf_normalisation imagenet = { { 0.485, 0.456, 0.406 },
                                                  { 0.229, 0.224, 0.225 } };
static const struct hf_normalisation clip = { { 0.48145466, 0.4578275, 0.40821073 },
                                              { 0.26862954, 0.26130258, 0.27577711 } };
static const struct hf_normalisation canopy = { { 0.42, 0.411, 0.296 }, { 0.213, 0.156, 0.143 } };
static const struct hf_normalisation formulas = { { 0.7931, 0.7931, 0.7931 },
                                                  { 0.1738, 0.1738, 0.1738 } };

/* clang-format off */
#define SQUARE(side) { side, side }
#define SHORT(side) { .shortest = (side) }
#define WITHIN(side) { .max_width = (side), .max_height = (side) }
#define AREAS(least, most) { .shortest = (least), .longest = (most) }
#define COCO { .shortest = 800, .longest = 1333 }
/* clang-format on */

enum { SHORT_AND_CROPS = HF_SHORT_SIDE | HF_CROPS };

static const struct hf_class classes[] = {
    { "Beit", hf_beit, HF_BICUBIC, &half, SQUARE(224), 224 },
    { "Bit", hf_base, HF_BICUBIC, &clip, SHORT(224), 224, SHORT_AND_CROPS },
    { "Blip", hf_base, HF_BICUBIC, &clip, SQUARE(384) },
    { "Chameleon", hf_chameleon, HF_LANCZOS, &ones, SHORT(512), 512, SHORT_AND_CROPS },
    { "ChineseCLIP", hf_base, HF_BICUBIC, &clip, SHORT(224), 224, SHORT_AND_CROPS },
    { "CHMv2", hf_chmv2, HF_BICUBIC, &canopy, SQUARE(384), 0, HF_NO_PILLOW | HF_PADS },
    { "CLIP", hf_clip, HF_BICUBIC, &clip, SHORT(224), 224, SHORT_AND_CROPS },
    { "CohereCompass", hf_qwen2_vl, HF_BICUBIC, &clip, AREAS(56 * 56, 28 * 28 * 1280) },
    { "ConditionalDetr", hf_detr, HF_BILINEAR, &imagenet, COCO, 0, HF_PADS },
    { "ConvNext", hf_convnext, HF_BICUBIC, &half, SHORT(384), 0, HF_SHORT_SIDE },
    { "DeformableDetr", hf_detr, HF_BILINEAR, &imagenet, COCO, 0, HF_PADS },
    { "DeiT", hf_base, HF_BICUBIC, &half, SQUARE(256), 224, HF_CROPS },
    { "DepthPro", hf_depth_pro, HF_BILINEAR, &half, SQUARE(1536), 0, HF_NO_PILLOW },
    { "Detr", hf_detr, HF_BILINEAR, &imagenet, COCO, 0, HF_PADS },
    { "DINOv3ViT", hf_dinov3, HF_BILINEAR, &imagenet, SQUARE(224), 0, HF_NO_PILLOW },
    { "Donut", hf_donut, HF_BILINEAR, &half, { 1920, 2560 } },
    { "DPT", hf_dpt, HF_BICUBIC, &half, SQUARE(384) },
    { "EfficientNet", hf_efficientnet, HF_BICUBIC, &half, SQUARE(346), 289 },
    { "Gemma3", hf_gemma3, HF_BILINEAR, &half, SQUARE(224) },
    { "Gemma4", hf_gemma4, HF_BICUBIC, &neutral, .traits = HF_UNNORMALISED },
    { "Glm46V", hf_glm4v, HF_BICUBIC, &clip, AREAS(112 * 112, 28 * 28 * 15000) },
    { "Glm4v", hf_glm4v, HF_BICUBIC, &clip, AREAS(112 * 112, 28 * 28 * 15000) },
    { "GLPN", hf_glpn, HF_BILINEAR, .traits = HF_UNNORMALISED },
    { "GotOcr2", hf_got_ocr2, HF_BICUBIC, &clip, SQUARE(384) },
    { "GroundingDino", hf_detr, HF_BILINEAR, &imagenet, COCO, 0, HF_PADS },
    { "Idefics", hf_idefics, HF_BICUBIC, &clip, SQUARE(224) },
    { "Idefics3", hf_idefics3, HF_LANCZOS, &half, { .longest = 1456 } },
    { "Levit", hf_levit, HF_BICUBIC, &imagenet, SHORT(224), 224, SHORT_AND_CROPS },
    { "Llama4", hf_llama4, HF_BILINEAR, &half, SQUARE(336), 0, HF_NO_PILLOW },
    { "Llava", hf_llava, HF_BICUBIC, &clip, SHORT(224), 224, SHORT_AND_CROPS },
    { "LlavaNext", hf_llava_next, HF_BICUBIC, &clip, SHORT(224), 224, SHORT_AND_CROPS },
    { "LlavaOnevision", hf_llava_onevision, HF_BICUBIC, &clip, SQUARE(384), 0, HF_SHORT_SIDE },
    { "Mask2Former", hf_maskformer, HF_BILINEAR, &imagenet, COCO },
    { "MaskFormer", hf_maskformer, HF_BILINEAR, &imagenet, COCO },
    { "Mllama", hf_mllama, HF_BILINEAR, &half, SQUARE(224) },
    { "MobileNetV1", hf_base, HF_BILINEAR, &half, SHORT(256), 224, SHORT_AND_CROPS },
    { "MobileNetV2", hf_beit, HF_BILINEAR, &half, SHORT(256), 224, SHORT_AND_CROPS },
    { "MobileViT", hf_mobilevit, HF_BICUBIC, NULL, SHORT(224), 256, SHORT_AND_CROPS },
    { "Nougat", hf_nougat, HF_BILINEAR, &imagenet, { 672, 896 } },
    { "Owlv2", hf_owlv2, HF_BILINEAR, &clip, SQUARE(960) },
    { "OwlViT", hf_owlvit, HF_BICUBIC, &clip, SQUARE(768), 768 },
    { "PI0", hf_pi0, HF_BICUBIC, &half, WITHIN(224), 0, HF_NO_PILLOW | HF_SHORT_SIDE | HF_PADS },
    { "Pixtral", hf_pixtral, HF_BICUBIC, &clip, { .longest = 1024 } },
    { "PoolFormer", hf_poolformer, HF_BICUBIC, &imagenet, SHORT(224), 224, SHORT_AND_CROPS },
    { "PPChart2Table", hf_base, HF_BICUBIC, &clip, SQUARE(1024) },
    { "PPFormulaNet", hf_nougat, HF_BILINEAR, &formulas, SQUARE(768), 0, HF_NO_PILLOW },
    { "PromptDepthAnything", hf_prompt_depth_anything, HF_BICUBIC, &half, SQUARE(384) },
    { "Pvt", hf_base, HF_BICUBIC, &imagenet, SQUARE(224) },
    { "Qwen2VL", hf_qwen2_vl, HF_BICUBIC, &clip, AREAS(56 * 56, 28 * 28 * 1280) },
    { "RfDetr", hf_rf_detr, HF_BILINEAR, &imagenet, COCO, 0, HF_NO_PILLOW | HF_PADS },
    { "RTDetr", hf_rt_detr, HF_BILINEAR, &imagenet, SQUARE(640), 0,
      HF_SHORT_SIDE | HF_UNNORMALISED },
    { "Sam", hf_sam, HF_BILINEAR, &imagenet, { .longest = 1024 }, 0, HF_PADS },
    { "Sam2", hf_sam2, HF_BILINEAR, &imagenet, SQUARE(1024), 0, HF_NO_PILLOW },
    { "Sam3", hf_sam3, HF_BILINEAR, &half, SQUARE(1008), 0, HF_NO_PILLOW },
    { "Segformer", hf_segformer, HF_BILINEAR, &imagenet, SQUARE(512) },
    { "Siglip", hf_base, HF_BICUBIC, &half, SQUARE(224), 0, HF_SHORT_SIDE },
    { "Siglip2", hf_siglip2, HF_BILINEAR, &half },
    { "SmolVLM", hf_idefics3, HF_LANCZOS, &half, { .longest = 1456 } },
    { "Swin2SR", hf_swin2sr },
    { "TextNet", hf_textnet, HF_BILINEAR, &imagenet, SHORT(640), 224, HF_SHORT_SIDE },
    { "Tipsv2", hf_base, HF_BILINEAR, NULL, SQUARE(448), 0, HF_NO_PILLOW | HF_UNNORMALISED },
    { "Tipsv2Dpt", hf_base, HF_BILINEAR, NULL, SQUARE(448), 0, HF_NO_PILLOW | HF_UNNORMALISED },
    { "ViT", hf_base, HF_BILINEAR, &half, SQUARE(224) },
    { "Yolos", hf_yolos, HF_BILINEAR, &imagenet, COCO, 0, HF_PADS },
};

const struct hf_class hf_timm_class = { "timm", hf_timm, HF_BICUBIC, &imagenet,
                                        .traits = HF_NO_TORCHVISION };

static bool is_name_of(const char *class_name, const struct hf_class *class)
{
    static const char *const endings[] = { "ImageProcessor", "ImageProcessorFast",
                                           "ImageProcessorPil", "FeatureExtractor" };
    size_t length = strlen(class->name);

    if (strncmp(class_name, class->name, length) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (strcmp(class_name + length, endings[i]) == 0)
            return true;
    }
    return false;
}

enum imgpre_status hf_class_find(const char *class_name, struct hf_class *class,
                                 struct imgpre_error *error)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (is_name_of(class_name, &classes[i])) {
            *class = classes[i];
            return IMGPRE_OK;
        }
    }
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "the rules of %.100s are not implemented, so type its steps instead; "
                "imgpre-formats(5) lists the known classes",
                class_name);
}
