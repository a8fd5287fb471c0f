#include "jobs/pack/shard_pattern.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/path.h"
#include "base/size.h"

enum { MOST_DIGITS = 18 };

/* Moves past "%d" or "%05d". */
static bool scan_conversion(const char **text, int *digits)
{
    const char *at = *text + 1;
    uint64_t width = 0;

    if (*at == '0' && (!number_scan_unsigned(&at, &width) || width > MOST_DIGITS))
        return false;
    *digits = (int)width;
    *text = at + 1;
    return *at == 'd';
}

enum imgpre_status shard_pattern_parse(struct shard_pattern *pattern, const char *text,
                                       struct part part, struct imgpre_error *error)
{
    const char *at = path_base(text);
    const char *end = text + strlen(text) - strlen(".tar");

    pattern->part = part;
    buffer_add(&pattern->before, text, (size_t)(at - text));
    while (at < end) {
        if (at[0] != '%' || at[1] == '%') {
            buffer_add_char(pattern->is_numbered ? &pattern->after : &pattern->before, *at);
            at += at[0] == '%' ? 2 : 1;
        } else if (!pattern->is_numbered && scan_conversion(&at, &pattern->digits)) {
            pattern->is_numbered = true;
        } else {
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%.400s: a shard's name takes one number, as in train-%%05d.tar; write "
                        "%%%% for a percent sign",
                        text);
        }
    }
    TRY(buffer_status(&pattern->before, error));
    return buffer_status(&pattern->after, error);
}

void shard_pattern_free(struct shard_pattern *pattern)
{
    buffer_free(&pattern->before);
    buffer_free(&pattern->after);
}

/* `name` is freed. */
static enum imgpre_status mark_part(struct buffer *name, struct part part, struct buffer *path,
                                    struct imgpre_error *error)
{
    buffer_clear(path);
    part_path(path, buffer_text(name), part);
    path->failed |= name->failed;
    buffer_free(name);
    return buffer_status(path, error);
}

enum imgpre_status shard_path(const struct shard_pattern *pattern, size_t number,
                              struct buffer *path, struct imgpre_error *error)
{
    struct buffer name = { 0 };

    buffer_add_text(&name, buffer_text(&pattern->before));
    if (pattern->is_numbered)
        buffer_printf(&name, "%0*zu", pattern->digits, number);
    buffer_printf(&name, "%s.tar", buffer_text(&pattern->after));
    return mark_part(&name, pattern->part, path, error);
}

enum imgpre_status shard_index_path(const struct shard_pattern *pattern, struct buffer *path,
                                    struct imgpre_error *error)
{
    const char *before = buffer_text(&pattern->before);
    const char *after = buffer_text(&pattern->after);
    size_t length = pattern->before.size;
    struct buffer name = { 0 };

    while (pattern->is_numbered && length > 0 && strchr("-_.", before[length - 1]))
        length--;
    buffer_add(&name, before, length);
    buffer_add_text(&name, *path_base(buffer_text(&name)) ? after : after + strspn(after, "-_."));
    buffer_add_text(&name, *path_base(buffer_text(&name)) ? ".index.json" : "index.json");
    return mark_part(&name, pattern->part, path, error);
}

static bool scan_text(const char **at, const char *text)
{
    bool is_there = strncmp(*at, text, strlen(text)) == 0;

    *at += is_there ? strlen(text) : 0;
    return is_there;
}

struct shard_name {
    uint64_t number, part, parts;
};

static bool scan_number(const char **at, int digits, uint64_t *number)
{
    const char *start = *at;

    return number_scan_unsigned(at, number) &&
           (*at - start == digits || (*at - start > digits && (*start != '0' || *at - start == 1)));
}

static bool match(const struct shard_pattern *pattern, const char *at, struct shard_name *name)
{
    *name = (struct shard_name){ 0 };
    if (!scan_text(&at, path_base(buffer_text(&pattern->before))) ||
        (pattern->is_numbered && !scan_number(&at, pattern->digits, &name->number)) ||
        !scan_text(&at, buffer_text(&pattern->after)))
        return false;
    if (scan_text(&at, ".part-") &&
        !(number_scan_unsigned(&at, &name->part) && scan_text(&at, "-of-") &&
          number_scan_unsigned(&at, &name->parts)))
        return false;
    return strcmp(at, ".tar") == 0;
}

static enum imgpre_status survey_folder(const struct shard_pattern *pattern, DIR *folder,
                                        size_t count, struct buffer *numbers,
                                        struct imgpre_error *error)
{
    const char *before = buffer_text(&pattern->before);

    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct shard_name name;

        if (!match(pattern, entry->d_name, &name))
            continue;

        bool is_own = name.part == (uint64_t)pattern->part.index;
        size_t number = (size_t)name.number;

        if (name.parts != (uint64_t)pattern->part.count || (is_own && name.number >= count))
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%.*s%s is a stale shard: it matches the pattern, but this run does not "
                        "make it; remove the old shards, or choose another -o",
                        (int)(path_base(before) - before), before, entry->d_name);
        if (is_own)
            buffer_add(numbers, &number, sizeof number);
    }
    return buffer_status(numbers, error);
}

enum imgpre_status shard_survey(const struct shard_pattern *pattern, size_t count,
                                struct buffer *numbers, struct imgpre_error *error)
{
    const char *before = buffer_text(&pattern->before);
    struct buffer path = { 0 };

    buffer_printf(&path, "%.*s.", (int)(path_base(before) - before), before);
    TRY(buffer_status(&path, error));

    DIR *folder = opendir(buffer_text(&path));

    buffer_free(&path);
    buffer_clear(numbers);
    if (!folder)
        return IMGPRE_OK;

    enum imgpre_status status = survey_folder(pattern, folder, count, numbers, error);

    closedir(folder);
    if (numbers->size)
        qsort(numbers->data, numbers->size / sizeof(size_t), sizeof(size_t), compare_sizes);
    return status;
}
