#include "steps/tensor/tensorize.h"

#include "cli/destination.h"
#include "jobs/stack/stack_job.h"
#include "jobs/write/file_job.h"

static enum imgpre_status run(struct invocation *invocation)
{
    const struct batch_options *options = &invocation->options.batch;
    const struct observer *observer = &invocation->report.observer;
    enum destination destination = destination_of(&invocation->options);
    struct file_format format = { 0 };

    if (print_dry_run(invocation))
        return IMGPRE_OK;
    TRY(check_destination(invocation));
    TRY(choose_tensor_format(invocation, chain_tensorize(invocation->chain)->dtype, &format.tensor,
                             &format.extension));
    TRY(runner_open(&invocation->runner, 0, &invocation->error));

    if (options->labels && destination != TO_FILE && format.tensor != TENSOR_SAFETENSORS &&
        !options->manifest)
        observer->warn(
            observer->context, NULL,
            "this output has no place for labels; add --manifest FILE or -f safetensors");
    if (chain_tensorize(invocation->chain)->side_array_count && destination == TO_STREAM &&
        format.tensor != TENSOR_SAFETENSORS)
        observer->warn(observer->context, NULL,
                       "this output has no place for the --arrays; add -o FILE or -f safetensors");
    if (invocation->batch.masks.has_any && destination == TO_STREAM &&
        format.tensor != TENSOR_SAFETENSORS && !options->companions.masks_out)
        observer->warn(observer->context, NULL,
                       "this output has no place for masks; add --masks-out DIR or -f safetensors");
    if (destination == TO_FOLDER)
        return write_folder(&invocation->runner, &format, &invocation->error);
    return write_stack(&invocation->runner, format.tensor, &invocation->error);
}

static const char *const examples[] = {
    "imgpre tensorize --preset imagenet --labels dirs photos/ -o val.npy",
    "imgpre tensorize --preset clip --dtype f16 photos/ -o clip.safetensors",
    "imgpre tensorize --preset yolo --sample 100 photos/ -f bin -o calibration/",
    "imgpre resize --short 256 + crop --center 224 + tensorize --dtype u8 photos/ -o pixels.npy",
    "imgpre tensorize --size 128 --group-norm 3 photos/ -o normed.npy",
    "imgpre resize --multiple 16 + tensorize --patch 16 --arrays spatial_shapes photos/ -o p.npy",
    "imgpre tensorize --preset vit --dtype i8 --quant-scale 0.0078125 photos/ -o quantised.npy",
    "imgpre tensorize --preset dinov2 --size 518 --dry-run",
    NULL,
};

const struct command command_tensorize = {
    .name = "tensorize",
    .kind = COMMAND_ENDING,
    .operands = "[INPUT...] [-o OUTPUT]",
    .manual = {
        .summary = "stack images into an N x C x H x W tensor, with labels",
        .description =
            "Writes the images as one N x C x H x W tensor, in bounded memory. The options act in "
            "the order below, each step in float32:\n\n"
            "  out = group_norm((bicubic(v / divide) + offset - mean) / std)\n\n"
            "A preset stands for steps, which follow any typed ones, and for --mean and --std. "
            "Options typed beside it win. With --channels 1 its means and deviations are averaged, "
            "and with --channels 4 alpha takes 0 and 1; the lone 0.5 of vit and siglip serves "
            "every channel.\n\n"
            "  imagenet     short side 256, bilinear; centre crop 224\n"
            "  imagenet-v2  short side 232, bilinear; centre crop 224\n"
            "  dinov2       short side 256, bicubic; centre crop 224\n"
            "  clip         short side 224, bicubic; centre crop 224\n"
            "  vit          stretch to 224, bilinear\n"
            "  siglip       stretch to 224, bicubic\n"
            "  yolo         fit 640 like OpenCV; pad to 640 with 114\n\n"
            "clip and dinov2 round their crop as torchvision does, which on about 13% of photos is "
            "a pixel from Hugging Face's processors. For those, and for other models, there is "
            "--hf-config; imgpre-formats(5) lists its classes.\n\n"
            "--arithmetic changes only last bits, except for bf16. divide is torchvision's "
            "ToTensor. multiply takes v * (1 / divide), as its ToDtype does, and double does that "
            "in float64. fused is (v - divide * mean) / (divide * std), as in transformers' "
            "torchvision back end. bf16 multiplies, and rounds each step to bfloat16.\n\n"
            "Then --pad-to adds zeros, and --patch cuts the image into flat patches; after grid, "
            "its tiles are stored instead. --arrays adds what such models need beside the pixels, "
            "such as pixel_mask or image_grid_thw; imgpre-formats(5) has all their names and "
            "shapes. --dtype i8 stores round(out / quant-scale) + zero-point, saturated.\n\n"
            "The output is .npy, .safetensors (tensors 'images', 'labels' and so on), or "
            "headerless .raw or .bin; bf16 needs one of the last three. A folder gets one file "
            "for each item, and standard output gets .npy or, with -f raw, a stream. Beside "
            "val.npy stand val.labels.npy and any other arrays, the description val.npy.json and "
            "the manifest val.npy.jsonl. A bad file is named and left out, and rows and labels "
            "stay aligned.\n\n"
            "Under --mask the tensor has one channel of unscaled integers, and the options for "
            "floats are ignored, so one command line serves images and their masks.",
        .matches = "With --no-orient --alpha drop, on 8-bit files, the presets equal Pillow's "
                   "convert(\"RGB\") and torchvision's transforms bit for bit; yolo equals an "
                   "OpenCV letterbox.",
        .examples = examples,
    },
    .params = tensorize_params,
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_MASKS) | TAKES(GROUP_LABELS) |
              TAKES(GROUP_ANNOTATIONS) | TAKES(GROUP_OBJECTS) | TAKES(GROUP_PIXELS) |
              TAKES(GROUP_OUTPUT) | TAKES(GROUP_BATCH) | TAKES(GROUP_PREVIEW),
    .writes_tensors = true,
    .run = run,
};
