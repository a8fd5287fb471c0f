#include "batch/items.h"

#include <unistd.h>

#include "base/path.h"
#include "batch/names.h"
#include "formats/text_tables.h"

struct finder {
    struct item_list *list;
    const struct batch_options *options;
    const struct observer *observer;
    struct buffer name;
};

enum imgpre_status item_list_add(struct item_list *list, const char *name, const char *path,
                                 struct imgpre_error *error)
{
    size_t name_length = strlen(name);
    size_t path_length = path ? strlen(path) : 0;
    struct item item = { .path = path ? arena_text(&list->text, path, path_length) : NULL };

    if (item.path && name_length <= path_length &&
        strcmp(path + path_length - name_length, name) == 0)
        item.name = item.path + path_length - name_length;
    else
        item.name = arena_text(&list->text, name, name_length);
    buffer_add(&list->items, &item, sizeof item);
    if (!item.name || (path && !item.path) || list->items.failed)
        return fail_memory(error);
    list->count++;
    return IMGPRE_OK;
}

/* `usual_name` stands unless there is a --root. */
static enum imgpre_status add_file(struct finder *finder, const char *path, const char *usual_name,
                                   struct imgpre_error *error)
{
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

    finder->list->has_collection = true;
    buffer_clear(&finder->name);
    if (options->root)
        TRY(name_below_root(&finder->name, folder, options->root, error));
    if (finder->name.size)
        buffer_add_char(&finder->name, '/');
    TRY(buffer_status(&finder->name, error));

    bool writes_folder = options->output && is_folder(options->output);
    const struct walk walk = { .list = finder->list,
                               .name_prefix = buffer_text(&finder->name),
                               .own_output = file_id_at(writes_folder ? options->output : NULL),
                               .observer = finder->observer,
                               .error = error };

    return walk_folder(&walk, folder);
}

static enum imgpre_status add_standard_input(struct finder *finder, struct imgpre_error *error)
{
    struct buffer *bytes = &finder->list->standard_input;

    if (isatty(STDIN_FILENO))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "no input; name files, folders or archives, or pipe an image in");

    enum imgpre_status status = read_to_end(STDIN_FILENO, bytes, LARGEST_PIPED_INPUT, error);

    if (status != IMGPRE_OK) {
        error_prefix(error, "standard input");
        return status;
    }
    return item_list_add(finder->list, "stdin", NULL, error);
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
    enum imgpre_status status = add_inputs(&finder, error);

    buffer_free(&finder.name);
    return status;
}

enum imgpre_status item_open(const struct item_list *list, const struct item *item,
                             struct source *source, struct imgpre_error *error)
{
    if (item->path)
        return source_open_path(source, item->path, error);
    source_open_memory(source, list->standard_input.data, list->standard_input.size);
    return IMGPRE_OK;
}

void item_list_free(struct item_list *list)
{
    arena_free(&list->text);
    buffer_free(&list->items);
    buffer_free(&list->standard_input);
}
