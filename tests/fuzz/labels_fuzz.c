/* Label tables and class lists, and labels on their way through a shard's note. */
#include "base/size.h"
#include "fuzz.h"
#include "items/archives/shard_note.h"
#include "items/labels/labels.h"

static const char *const names[] = { "cat/a.jpg", "cat/b.png", "dog/a.jpg", "dog/c d.jpeg" };

static void ignore_warning(void *context, const char *subject, const char *text)
{
    (void)context;
    (void)subject;
    require(*text != '\0');
}

static void check_label(const struct labels *labels, const struct label *label, struct arena *arena)
{
    size_t classes = labels_class_count(labels);
    struct shard_note note = { .name = "a.jpg", .label = *label };
    struct named_array array = label_array(label);
    void *row = malloc(tensor_shape_bytes(&array.shape, 0));
    struct buffer bytes = { 0 };

    require(label_exists(label) && label_type_of(label) == labels_type(labels));
    if (label->vector)
        require(label->vector->width == labels_width(labels));
    else if (classes > 0)
        require((uint64_t)label->id < classes && label->class_name != NULL);
    label_fill_row(label, row);
    free(row);
    shard_note_format(&bytes, &note);
    require(shard_note_parse(&note, buffer_text(&bytes), arena, NULL) == IMGPRE_OK);
    require(!label->vector || label_type_of(&note.label) == label->vector->type);
    buffer_free(&bytes);
}

static void label_items(const struct item_list *items, const struct batch_options *options)
{
    const struct observer observer = { .warn = ignore_warning };
    struct imgpre_error error = { 0 };
    struct arena arena = { 0 };
    struct labels *labels;
    bool is_ready = succeeded(labels_open(&labels, options, &error), &error) &&
                    succeeded(labels_settle(labels, items, &observer, &error), &error);

    for (size_t i = 0; i < items->count && is_ready; i++) {
        struct label label;

        if (succeeded(labels_find(labels, item_list_at(items, i), &arena, &label, &error), &error))
            check_label(labels, &label, &arena);
    }
    labels_free(labels);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_as_file(data, size);
    char *text = copy_input(data, size);
    struct item_list items = { 0 };
    struct shard_note note;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        require(item_list_add(&items, names[i], NULL, NULL) == IMGPRE_OK);
    label_items(&items, &(struct batch_options){ .labels = "dirs", .classes = path });
    for (enum label_type type = LABEL_CLASS; type <= LABEL_MULTI; type++) {
        struct batch_options options = { .labels = path, .label_type = type };

        label_items(&items, &options);
        options.label_column = "cat,dog";
        label_items(&items, &options);
        options.label_column = NULL;
        options.classes = path;
        label_items(&items, &options);
    }
    shard_note_parse(&note, text, &items.members, NULL);
    item_list_free(&items);
    free(text);
    return 0;
}
