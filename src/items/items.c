#include "items/items.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"
#include "io/archive/libarchive.h"
#include "io/text/path_list.h"
#include "items/archives/list.h"
#include "items/names.h"
#include "items/walk.h"

#define STANDARD_INPUT_PATH "/dev/stdin"

struct finder {
    struct item_list *list;
    const struct batch_options *options;
    const struct observer *observer;
    struct buffer name;
};

/* Puts in finder->name what the names below a folder start with: nothing, without a --root. */
static enum imgpre_status make_prefix(struct finder *finder, const char *folder,
                                      struct imgpre_error *error)
{
    finder->list->has_collection = true;
    buffer_clear(&finder->name);
    if (finder->options->root)
        TRY(name_below_root(&finder->name, folder, finder->options->root, error));
    if (finder->name.size)
        buffer_add_char(&finder->name, '/');
    return buffer_status(&finder->name, error);
}

static bool reads_every_item(const struct batch_options *options)
{
    return !options->dry_run && !options->resume && !options->sample && options->part.count <= 1;
}

/* Under --root, "cat.tar" counts as the folder "cat". */
static enum imgpre_status add_archive(struct finder *finder, struct archive_input *input,
                                      struct imgpre_error *error)
{
    const struct observer *observer = finder->observer;
    size_t count = finder->list->count;
    char folder[2 * PATH_MAX];
    size_t length;

    if (require_archives(error) != IMGPRE_OK) {
        error_prefix(error, "%s", input->title);
        return IMGPRE_ERR_UNSUPPORTED;
    }
    archive_kind_by_name(input->path, &length);
    snprintf(folder, sizeof folder, "%.*s/%s", (int)length, input->path, input->folder);
    TRY(make_prefix(finder, folder, error));
    input->name_prefix = buffer_text(&finder->name);
    input->observer = observer;
    input->will_be_read = reads_every_item(finder->options);
    TRY(list_archive(finder->list, input, error));
    if (finder->list->count == count && !finder->list->rules.takes_item)
        observer_warn(observer, input->title, "it holds no images");
    return IMGPRE_OK;
}

/* For "data.zip/train", whose first `length` bytes name the archive. */
static enum imgpre_status add_part_of_archive(struct finder *finder, const char *path,
                                              size_t length, struct imgpre_error *error)
{
    struct arena *text = &finder->list->text;
    const char *inner = name_of_listed_path(path + length);
    struct archive_input input = {
        .path = arena_text(text, path, length),
        .title = path,
        .folder = arena_text(text, inner, strlen(inner) - path_ends_with(inner, "/")),
    };

    if (!input.path || !input.folder)
        return fail_memory(error);
    input.kind = archive_kind_by_name(input.path, NULL);
    return add_archive(finder, &input, error);
}

/* `usual_name` stands unless there is a --root. Images are the many, and are not looked into. */
static enum imgpre_status add_file(struct finder *finder, const char *path, const char *usual_name,
                                   struct imgpre_error *error)
{
    struct archive_input archive = {
        .path = path,
        .kind = has_image_extension(path) ? KIND_OTHER : archive_kind_at(path),
        .title = path,
        .folder = "",
    };
    size_t archive_length = archive_path_length(path);

    if (archive.kind != KIND_OTHER)
        return add_archive(finder, &archive, error);
    if (archive_length)
        return add_part_of_archive(finder, path, archive_length, error);
    /* A shell's * has named it. */
    if (companion_rules_claim(&finder->list->rules, path, false))
        return IMGPRE_OK;
    if (!finder->options->root)
        return item_list_add(finder->list, usual_name, path, error);
    buffer_clear(&finder->name);
    TRY(name_below_root(&finder->name, path, finder->options->root, error));
    return item_list_add(finder->list, buffer_text(&finder->name), path, error);
}

static enum imgpre_status add_listed(void *context, const char *path, struct imgpre_error *error)
{
    return add_file(context, path, name_of_listed_path(path), error);
}

static enum imgpre_status add_folder(struct finder *finder, const char *folder,
                                     struct imgpre_error *error)
{
    const struct batch_options *options = finder->options;

    TRY(make_prefix(finder, folder, error));

    bool writes_folder = options->output && is_folder(options->output);
    const struct walk walk = { .list = finder->list,
                               .takes = has_image_extension,
                               .name_prefix = buffer_text(&finder->name),
                               .shunned = { file_id_at(writes_folder ? options->output : NULL),
                                            file_id_at(options->companions.masks),
                                            file_id_at(options->companions.masks_out) },
                               .threads = options->jobs,
                               .observer = finder->observer,
                               .error = error };

    return walk_folder(&walk, folder);
}

static bool has_one_input(const struct batch_options *options)
{
    return options->input_count <= 1 && !options->files_from;
}

/* `path` is NULL for standard input. */
static enum imgpre_status add_pipe(struct finder *finder, const char *path,
                                   struct imgpre_error *error)
{
    struct item_list *list = finder->list;
    enum imgpre_status status = piped_input_open(&list->piped, path, &list->rules, error);

    if (status != IMGPRE_OK) {
        error_prefix(error, "%s", path ? path : "standard input");
        return status;
    }
    if (finder->options->has_room_for_one)
        piped_input_keep_first(&list->piped);
    if (!list->piped.is_stream)
        return item_list_add(list, path ? path_base(path) : "stdin", NULL, error);
    list->has_collection = true;
    if (has_one_input(finder->options))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT, "a stream cannot be mixed with other inputs; %s",
                piped_input_remedy(&list->piped));
}

static enum imgpre_status add_standard_input(struct finder *finder, struct imgpre_error *error)
{
    if (isatty(STDIN_FILENO))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "no input; name files, folders or archives, or pipe an image in");

    /* An archive that is redirected rather than piped can give all that a named one can. */
    struct archive_input archive = { .path = STANDARD_INPUT_PATH, .title = "stdin", .folder = "" };

    if (lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && !finder->options->root)
        archive.kind = archive_kind_at(archive.path);
    return archive.kind == KIND_OTHER ? add_pipe(finder, NULL, error)
                                      : add_archive(finder, &archive, error);
}

/* As a shell's <(...) gives. */
static bool may_be_stream(const char *path)
{
    struct stat file;

    return !has_image_extension(path) && stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
}

static enum imgpre_status check_standard_input(const struct batch_options *options,
                                               struct imgpre_error *error)
{
    int uses = options->files_from && strcmp(options->files_from, "-") == 0;

    for (size_t i = 0; i < options->input_count; i++)
        uses += strcmp(options->inputs[i], "-") == 0;
    if (uses > 1)
        return fail(error, IMGPRE_ERR_ARGUMENT, "standard input ('-') can be read only once");
    return IMGPRE_OK;
}

static enum imgpre_status add_inputs(struct finder *finder, struct imgpre_error *error)
{
    const struct batch_options *options = finder->options;

    TRY(check_standard_input(options, error));
    if (options->input_count == 0 && !options->files_from)
        return add_standard_input(finder, error);

    for (size_t i = 0; i < options->input_count; i++) {
        const char *input = options->inputs[i];

        if (strcmp(input, "-") == 0)
            TRY(add_standard_input(finder, error));
        else if (is_folder(input))
            TRY(add_folder(finder, input, error));
        else if (has_one_input(options) && may_be_stream(input))
            TRY(add_pipe(finder, input, error));
        else
            TRY(add_file(finder, input, *path_base(input) ? path_base(input) : input, error));
    }
    if (!options->files_from)
        return IMGPRE_OK;
    finder->list->has_collection = true;
    return path_list_read(options->files_from, options->nul_separated, add_listed, finder, error);
}

enum imgpre_status item_list_find(struct item_list *list, const struct batch_options *options,
                                  const struct observer *observer, struct imgpre_error *error)
{
    struct finder finder = { .list = list, .options = options, .observer = observer };

    TRY(companion_rules_make(&list->rules, &options->companions, error));

    enum imgpre_status status = add_inputs(&finder, error);

    buffer_free(&finder.name);
    return status;
}
