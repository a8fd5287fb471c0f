#include "cli/options.h"

#include "chain/parse.h"
#include "items/option_tables.h"

enum { MAX_JOBS = 1024 };

_Static_assert(offsetof(struct options, batch) == 0, "the tables of a batch fill it in place");

static const char *const annotation_format_names[] = { "same", "coco", "yolo", "voc", NULL };

static const struct param annotation_output_params[] = {
    { .name = "annotations-out",
      .type = PARAM_PATH,
      .value_name = "PATH",
      .offset = offsetof(struct options, batch.annotations.output),
      .help = "write the moved objects to this file or folder, not with each image" },
    { .name = "annotations-format",
      .type = PARAM_CHOICE,
      .choices = annotation_format_names,
      .offset = offsetof(struct options, batch.annotations.format),
      .help = "convert them to this format" },
    { 0 },
};

static const struct param companion_params[] = {
    { .name = "with",
      .type = PARAM_TEXT,
      .value_name = "EXT,...|none",
      .offset = offsetof(struct options, batch.companions.with),
      .help = "carry these files of each image's stem along; otherwise all that a tar has" },
    { 0 },
};

static const struct param output_params[] = {
    { .name = "output",
      .letter = 'o',
      .type = PARAM_PATH,
      .value_name = "PATH",
      .offset = offsetof(struct options, batch.output),
      .help = "a file, a folder (ending in /), or - for standard output" },
    { .name = "format",
      .letter = 'f',
      .type = PARAM_TEXT,
      .value_name = "EXT",
      .offset = offsetof(struct options, format),
      .help = "the output's format, by its extension: png, jpg, webp, tiff, npy, ..." },
    { .name = "sync",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, batch.sync),
      .help = "flush each file to disk before it gets its name, against power loss" },
    { .name = "dry-run",
      .letter = 'n',
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, batch.dry_run),
      .help = "print what would be done, and write nothing" },
    { 0 },
};

static const char *const compression_names[] = { "fast", "small", NULL };

static const struct param encoding_params[] = {
    { .name = "quality",
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = 100,
      .default_text = "95",
      .offset = offsetof(struct options, encoding.quality),
      .help = "of JPEG, WebP and AVIF, from 1 to 100, where the last two are lossless" },
    { .name = "compress",
      .type = PARAM_CHOICE,
      .choices = compression_names,
      .default_text = "fast",
      .offset = offsetof(struct options, encoding.compression),
      .help = "how hard to compress PNG, TIFF, AVIF and lossless WebP" },
    { .name = "subsampling",
      .type = PARAM_CHOICE,
      .choices = subsampling_names,
      .default_text = "420",
      .offset = offsetof(struct options, encoding.subsampling),
      .help = "of the colour in JPEG and AVIF; 444 keeps it for every pixel" },
    { .name = "progressive",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, encoding.is_progressive),
      .help = "write progressive JPEG, which is a little smaller, and slower to read" },
    { .name = "keep-metadata",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, batch.keep_metadata),
      .help = "carry EXIF, XMP and a TIFF's tags along, with the orientation put right" },
    { .name = "dpi",
      .type = PARAM_REAL,
      .value_name = "N",
      .min = 1,
      .max = UINT16_MAX,
      .offset = offsetof(struct options, encoding.dpi),
      .help = "the resolution to record, in place of the input's; no pixel changes" },
    { 0 },
};

static const struct param batch_params[] = {
    { .name = "resume",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, batch.resume),
      .help = "skip outputs that are complete and up to date" },
    { 0 },
};

static const struct param preview_params[] = {
    { .name = "preview",
      .type = PARAM_PATH,
      .value_name = "FILE.png",
      .offset = offsetof(struct options, preview),
      .help = "write only a sheet of a few inputs, before and after" },
    { 0 },
};

static const struct param image_params[] = {
    { .name = "in-place",
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct options, batch.in_place),
      .help = "replace each input with its result" },
    { .name = "multipage",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, batch.joins_pages),
      .help = "write the pages of each input as one TIFF; takes all, unless --frames picks" },
    { .name = "tar",
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct options, tar),
      .help = "write the images, with their names, as one tar stream" },
    { 0 },
};

static const struct param tensor_params[] = {
    { .name = "key",
      .type = PARAM_TEXT,
      .value_name = "NAME",
      .offset = offsetof(struct options, key),
      .help = "the tensor to read from a .safetensors file, if not its only one or 'images'" },
    { 0 },
};

static const struct param general_params[] = {
    { .name = "jobs",
      .letter = 'j',
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = MAX_JOBS,
      .offset = offsetof(struct options, batch.jobs),
      .help = "threads; otherwise as many as affinity, the cgroup and OMP_NUM_THREADS allow" },
    { .name = "quiet",
      .letter = 'q',
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct options, quiet),
      .help = "report only failures" },
    { .name = "verbose",
      .letter = 'v',
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct options, verbose),
      .help = "report the recipe, and every item" },
    { .name = "help",
      .letter = 'h',
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, help),
      .help = "show a command's options and examples" },
    { .name = "version",
      .type = PARAM_FLAG,
      .offset = offsetof(struct options, version),
      .help = "show the version, libraries, formats and instruction set" },
    { 0 },
};

const struct option_table option_tables[GROUP_COUNT] = {
    [GROUP_INPUT] = { "Inputs", input_params },
    [GROUP_LABELS] = { "Labels", label_params },
    [GROUP_ANNOTATIONS] = { "Annotations", annotation_params },
    [GROUP_OBJECTS] = { "Writing annotations", annotation_output_params },
    [GROUP_COMPANIONS] = { "Companions", companion_params },
    [GROUP_MASKS] = { "Masks", mask_params },
    [GROUP_PIXELS] = { "Reading pixels", chain_params },
    [GROUP_OUTPUT] = { "Outputs", output_params },
    [GROUP_ENCODING] = { "Encoding", encoding_params },
    [GROUP_BATCH] = { "Batches", batch_params },
    [GROUP_PREVIEW] = { "Previews", preview_params },
    [GROUP_IMAGES] = { "Image outputs", image_params },
    [GROUP_TENSORS] = { "Tensor inputs", tensor_params },
    [GROUP_GENERAL] = { "General", general_params },
};
