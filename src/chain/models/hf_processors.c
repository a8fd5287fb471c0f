/* The defaults are those of transformers 4.56. */
#include "chain/models/hf_processors.h"

#include <string.h>

#include "base/buffer.h"
#include "base/size.h"

static const struct hf_normalisation half = { { 0.5, 0.5, 0.5 }, { 0.5, 0.5, 0.5 } };
static const struct hf_normalisation imagenet = { { 0.485, 0.456, 0.406 },
                                                  { 0.229, 0.224, 0.225 } };
static const struct hf_normalisation clip = { { 0.48145466, 0.4578275, 0.40821073 },
                                              { 0.26862954, 0.26130258, 0.27577711 } };

static const struct hf_processor processors[] = {
    { "Beit", HF_SQUARE, 256, HF_BICUBIC, 224, &half },
    { "Bit", HF_SHORT_SIDE, 224, HF_BICUBIC, 224, &clip },
    { "Blip", HF_SQUARE, 384, HF_BICUBIC, 0, &clip },
    { "ChineseCLIP", HF_SHORT_SIDE, 224, HF_BICUBIC, 224, &clip },
    { "CLIP", HF_SHORT_SIDE, 224, HF_BICUBIC, 224, &clip },
    { "ConvNext", HF_CONVNEXT, 384, HF_BILINEAR, 0, &half, .crop_pct = 0.875 },
    { "DeiT", HF_SQUARE, 256, HF_BICUBIC, 224, &half },
    { "Levit", HF_LEVIT, 224, HF_BICUBIC, 224, &imagenet },
    { "MobileNetV1", HF_SHORT_SIDE, 256, HF_BILINEAR, 224, &half },
    { "MobileNetV2", HF_SHORT_SIDE, 256, HF_BILINEAR, 224, &half },
    { "MobileViT", HF_SHORT_SIDE, 224, HF_BILINEAR, 256, NULL, .flips_channels = true },
    { "PoolFormer", HF_POOLFORMER, 224, HF_BICUBIC, 224, &imagenet, .crop_pct = 0.9 },
    { "Pvt", HF_SQUARE, 224, HF_BILINEAR, 0, &imagenet },
    { "Segformer", HF_SQUARE, 512, HF_BILINEAR, 0, &imagenet },
    { "Siglip", HF_SQUARE, 224, HF_BICUBIC, 0, &half },
    { "ViT", HF_SQUARE, 224, HF_BILINEAR, 0, &half },
};

static bool is_class_of(const char *class_name, const struct hf_processor *processor)
{
    static const char *const endings[] = { "ImageProcessor", "ImageProcessorFast",
                                           "FeatureExtractor" };
    size_t length = strlen(processor->name);

    if (strncmp(class_name, processor->name, length) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (strcmp(class_name + length, endings[i]) == 0)
            return true;
    }
    return false;
}

enum imgpre_status hf_processor_find(const char *class_name, struct hf_processor *processor,
                                     struct imgpre_error *error)
{
    struct buffer known = { 0 };

    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (is_class_of(class_name, &processors[i])) {
            *processor = processors[i];
            return IMGPRE_OK;
        }
    }
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", processors[i].name);
    error_set(error,
              "the rules of %.100s are not implemented, so type its steps instead (known: %s)",
              class_name, buffer_text(&known));
    buffer_free(&known);
    return IMGPRE_ERR_UNSUPPORTED;
}
