#include "cli/destination.h"

#include "base/path.h"
#include "base/suggest.h"
#include "cli/table.h"
#include "io/archive/libarchive.h"

enum { MOST_FORMATS = 20 };

enum destination destination_of(const struct options *options)
{
    const char *output = options->batch.output;

    if (options->batch.in_place)
        return TO_FOLDER;
    if (!output || output_is_stream(output))
        return TO_STREAM;
    return path_ends_with(output, "/") || is_folder(output) ? TO_FOLDER : TO_FILE;
}

enum imgpre_status take_output_as_folder(struct invocation *invocation)
{
    const char **output = &invocation->options.batch.output;

    if (destination_of(&invocation->options) != TO_FILE || file_id_at(*output).inode != 0)
        return IMGPRE_OK;

    size_t size = strlen(*output) + sizeof "/";
    char *folder = arena_alloc(&invocation->chain->arena, size, 1);

    if (!folder)
        return fail_memory(&invocation->error);
    snprintf(folder, size, "%s/", *output);
    *output = folder;
    return IMGPRE_OK;
}

enum imgpre_status check_destination(struct invocation *invocation)
{
    const struct batch_options *batch = &invocation->options.batch;

    if (destination_of(&invocation->options) != TO_STREAM)
        return IMGPRE_OK;
    if (batch->resume)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--resume needs an -o that is a file or a folder");
    return batch->dry_run ? IMGPRE_OK : refuse_terminal(batch->output, &invocation->error);
}

/* Both without a dot, and empty if there is none. */
struct format_names {
    const char *typed, *of_file;
};

static struct format_names format_names(const struct options *options)
{
    bool has_name = options->batch.output && destination_of(options) != TO_FOLDER;
    const char *typed = options->format ? options->format : "";
    const char *of_file = has_name ? path_extension(options->batch.output) : "";

    return (struct format_names){ typed + (*typed == '.'), of_file + (*of_file == '.') };
}

static enum imgpre_status refuse_format(struct invocation *invocation,
                                        const char *const *extensions)
{
    const struct options *options = &invocation->options;
    struct suggestion nearest = { .typed = format_names(options).typed };
    char known[128] = "";

    for (; *extensions; extensions++) {
        size_t length = strlen(known);

        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", *extensions);
        suggestion_offer(&nearest, *extensions);
    }
    if (!options->format)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: end the output's name in one of %s; or in / for a folder",
                    options->batch.output, known);
    if (nearest.best)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--format: '%.60s' is not one of %s; did you mean '%s'?", options->format,
                    known, nearest.best);
    return fail(&invocation->error, IMGPRE_ERR_ARGUMENT, "--format: '%.60s' is not one of %s",
                options->format, known);
}

static enum imgpre_status refuse_conflict(struct invocation *invocation)
{
    return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                "--format %s does not suit the name %s; drop it, or change the extension",
                invocation->options.format, invocation->options.batch.output);
}

static enum imgpre_status refuse_image_format(struct invocation *invocation)
{
    const char *extensions[MOST_FORMATS + 1] = { NULL };
    int count = 0;

    for (const struct image_format *const *format = image_formats; *format; format++) {
        if (!(*format)->is_read_only && count < MOST_FORMATS)
            extensions[count++] = (*format)->extensions[0];
    }
    return refuse_format(invocation, extensions);
}

enum imgpre_status choose_image_format(struct invocation *invocation, struct encoding *encoding)
{
    const struct options *options = &invocation->options;
    struct format_names names = format_names(options);

    *encoding = (struct encoding){ .options = options->encoding };
    encoding->format = image_format_by_extension(names.of_file, &encoding->extension);
    if (options->format) {
        const struct image_format *of_file = encoding->format;

        encoding->format = image_format_by_extension(names.typed, &encoding->extension);
        if (encoding->format && of_file && encoding->format != of_file)
            return refuse_conflict(invocation);
    }
    if (encoding->format)
        return encode_check(invocation->chain, encoding, &invocation->error);
    if (options->format || destination_of(options) == TO_FILE)
        return refuse_image_format(invocation);
    return IMGPRE_OK;
}

enum imgpre_status choose_member_format(struct invocation *invocation, struct encoding *encoding)
{
    const char *typed = format_names(&invocation->options).typed;

    *encoding = (struct encoding){ .options = invocation->options.encoding };
    if (!invocation->options.format)
        return IMGPRE_OK;
    encoding->format = image_format_by_extension(typed, &encoding->extension);
    return encoding->format ? encode_check(invocation->chain, encoding, &invocation->error)
                            : refuse_image_format(invocation);
}

bool asks_for_no_change(struct invocation *invocation)
{
    static const char *const changing[] = { "quality", "compress", "subsampling", "progressive",
                                            "dpi",     "srgb",     "bands" };

    for (const struct step *step = invocation->chain->steps; step; step = step->next) {
        if (step->type != step_find("select"))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(changing); i++) {
        if (invocation_has(invocation, changing[i]))
            return false;
    }
    return !invocation->options.format;
}

enum imgpre_status check_tar_name(struct invocation *invocation)
{
    const char *output = invocation->options.batch.output;

    if (destination_of(&invocation->options) == TO_FILE && !path_ends_with(output, ".tar"))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: the output is a plain tar; end its name in .tar", output);
    return require_archives(&invocation->error);
}

enum imgpre_status choose_tensor_format(struct invocation *invocation, enum imgpre_dtype dtype,
                                        enum tensor_format *format, const char **extension)
{
    const struct options *options = &invocation->options;
    struct format_names names = format_names(options);
    enum tensor_format of_file = TENSOR_NPY;
    bool file_tells = tensor_format_by_extension(names.of_file, &of_file);

    *format = file_tells ? of_file : TENSOR_NPY;
    if (options->format ? !tensor_format_by_extension(names.typed, format)
                        : !file_tells && destination_of(options) == TO_FILE)
        return refuse_format(invocation, tensor_extensions);
    if (file_tells && *format != of_file)
        return refuse_conflict(invocation);
    if (dtype == IMGPRE_BF16 && *format == TENSOR_NPY)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    ".npy has no bf16; write .safetensors, .raw or .bin");
    if (extension)
        *extension = options->format ? names.typed : "npy";
    return IMGPRE_OK;
}

bool print_dry_run(const struct invocation *invocation)
{
    return print_dry_run_of(invocation, buffer_text(&invocation->chain->recipe));
}

bool print_dry_run_of(const struct invocation *invocation, const char *recipe)
{
    const struct batch_options *batch = &invocation->options.batch;

    if (!batch->dry_run)
        return false;
    print_escaped(stdout, recipe);
    putchar('\n');
    return batch->input_count == 0 && !batch->files_from;
}

bool wants_summary(const struct invocation *invocation)
{
    const struct batch_options *batch = &invocation->options.batch;
    bool manifest_is_printed = batch->manifest && output_is_stream(batch->manifest);

    return !invocation->options.quiet && !batch->dry_run && !manifest_is_printed;
}

enum imgpre_status print_result(struct invocation *invocation, struct buffer *text)
{
    report_clear(&invocation->report);

    enum imgpre_status status = print_buffer(text, &invocation->error);

    buffer_free(text);
    return status;
}
