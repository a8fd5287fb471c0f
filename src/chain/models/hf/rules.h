/* The rules that the table of classes names, by the file of their family. */
#ifndef CHAIN_MODELS_HF_RULES_H
#define CHAIN_MODELS_HF_RULES_H

#include "chain/models/hf/model.h"

typedef void hf_rule(struct hf_model *model);

/* classifiers.c */
hf_rule hf_base, hf_chameleon, hf_clip, hf_convnext, hf_dinov3, hf_efficientnet, hf_gemma3,
    hf_idefics, hf_levit, hf_llava, hf_pi0, hf_poolformer;

/* detectors.c */
hf_rule hf_detr, hf_owlv2, hf_owlvit, hf_rf_detr, hf_rt_detr, hf_textnet, hf_yolos;

/* segmenters.c */
hf_rule hf_beit, hf_maskformer, hf_mobilevit, hf_sam, hf_sam2, hf_sam3, hf_segformer;

/* dense.c: depth, and super-resolution */
hf_rule hf_chmv2, hf_depth_pro, hf_dpt, hf_glpn, hf_prompt_depth_anything, hf_swin2sr;

/* documents.c */
hf_rule hf_donut, hf_nougat;

/* patches.c */
hf_rule hf_gemma4, hf_glm4v, hf_pixtral, hf_qwen2_vl, hf_siglip2;

/* tiles.c */
hf_rule hf_got_ocr2, hf_idefics3, hf_llama4, hf_llava_next, hf_llava_onevision, hf_mllama;

/* timm.c */
hf_rule hf_timm;

#endif
