/* Label tables and class lists. */
#include "base/size.h"
#include "fuzz.h"
#include "items/labels/labels.h"

static const char *const names[] = { "cat/a.jpg", "cat/b.png", "dog/a.jpg", "dog/c d.jpeg" };

static void label_names(const char *source, const char *class_file)
{
    struct imgpre_error error = { 0 };
    struct labels *labels;
    bool is_ready = succeeded(labels_open(&labels, source, class_file, &error), &error);
    int64_t id;

    for (size_t i = 0; i < COUNT_OF(names) && is_ready; i++)
        is_ready = succeeded(labels_note(labels, names[i], &error), &error);
    is_ready = is_ready && succeeded(labels_settle(labels, &error), &error);

    for (size_t i = 0; i < COUNT_OF(names) && is_ready; i++) {
        size_t classes = labels_class_count(labels);

        if (succeeded(labels_find(labels, names[i], &id, &error), &error) && classes > 0)
            require((uint64_t)id < classes && labels_class_name(labels, (size_t)id) != NULL);
    }
    labels_free(labels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_as_file(data, size);

    label_names(path, NULL);
    label_names("dirs", path);
    label_names(path, path);
    return 0;
}
