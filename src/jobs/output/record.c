#include "jobs/output/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/size.h"
#include "io/file_id.h"
#include "io/source.h"
#include "jobs/output/lock.h"
#include "jobs/output/output.h"

enum {
    LONGEST_PLAIN_NAME = 200,
    TIDIED_BYTES = 64 << 10, /* and for each of the run's own items */
};

enum imgpre_status record_name(struct record *record, const char *output,
                               struct imgpre_error *error)
{
    const char *name = path_base(output);

    buffer_clear(&record->path);
    buffer_printf(&record->path, "%.*s.imgpre.", (int)(name - output), output);
    if (strlen(name) > LONGEST_PLAIN_NAME)
        buffer_printf(&record->path, "%016" PRIx64 ".", hash_text(0, name));
    else if (*name)
        buffer_printf(&record->path, "%s.", name);
    buffer_add_text(&record->path, "record");
    return buffer_status(&record->path, error);
}

bool record_exists(const struct record *record)
{
    return is_regular_file(buffer_text(&record->path));
}

static void close_file(struct record *record)
{
    if (record->is_open)
        close(record->fd);
    record->is_open = false;
}

/* A line that was cut short would spoil the next, so it is ended, in a way that no name is. */
static void end_last_line(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last;

    if (size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n')
        write_all(fd, "\\?\n", strlen("\\?\n"));
}

static enum imgpre_status open_file(struct record *record, int lock, struct imgpre_error *error)
{
    close_file(record);
    record->fd = open_locked(record->path.data, lock);
    record->is_open = record->fd >= 0;
    if (record->is_open)
        end_last_line(record->fd);
    else if (errno != EWOULDBLOCK || !(lock & LOCK_NB))
        return fail_errno(error, errno, buffer_text(&record->path));
    return IMGPRE_OK;
}

enum imgpre_status record_open(struct record *record, struct imgpre_error *error)
{
    return open_file(record, LOCK_SH, error);
}

enum imgpre_status record_open_alone(struct record *record, struct imgpre_error *error)
{
    return open_file(record, LOCK_EX | LOCK_NB, error);
}

void record_format(struct buffer *lines, const struct record_entry *entry)
{
    buffer_printf(lines, "%016" PRIx64 " %016" PRIx64 " %" PRIu64 " %" PRIu64 " ", entry->recipe,
                  entry->stamp, entry->count, entry->size);
    for (const char *name = entry->name; *name;) {
        size_t plain = strcspn(name, "\\\n");

        buffer_add(lines, name, plain);
        name += plain;
        if (*name)
            buffer_add_text(lines, *name++ == '\n' ? "\\n" : "\\\\");
    }
    buffer_add_char(lines, '\n');
}

static bool unescape(char *name)
{
    const char *in = name;

    for (; *in; in++) {
        bool is_escape = *in == '\\';

        in += is_escape;
        if (is_escape && *in != 'n' && *in != '\\')
            return false;
        *name++ = is_escape && *in == 'n' ? '\n' : *in;
    }
    *name = '\0';
    return true;
}

static bool scan_field(char **text, int base, uint64_t *value)
{
    char *start = *text;

    *value = strtoull(start, text, base);
    return *text > start && *(*text)++ == ' ';
}

static bool parse_line(char *line, struct record_entry *entry)
{
    if (!scan_field(&line, 16, &entry->recipe) || !scan_field(&line, 16, &entry->stamp) ||
        !scan_field(&line, 10, &entry->count) || !scan_field(&line, 10, &entry->size))
        return false;
    entry->name = line;
    return *line != '\0' && unescape(line);
}

/* Names lie in the text in the order of their lines. */
static int compare_names(const void *a, const void *b)
{
    const char *left = ((const struct record_entry *)a)->name;
    const char *right = ((const struct record_entry *)b)->name;
    int order = strcmp(left, right);

    return order ? order : (left > right) - (left < right);
}

static int compare_stamps(const void *a, const void *b)
{
    const struct record_entry *left = a;
    const struct record_entry *right = b;

    if (left->stamp != right->stamp)
        return left->stamp < right->stamp ? -1 : 1;
    if (left->recipe != right->recipe)
        return left->recipe < right->recipe ? -1 : 1;
    return compare_names(a, b);
}

static void keep_latest(struct record *record)
{
    struct record_entry *entries = record->entries;
    size_t kept = 0;

    qsort(entries, record->count, sizeof *entries, compare_names);
    for (size_t i = 0; i < record->count; i++) {
        if (i + 1 == record->count || strcmp(entries[i].name, entries[i + 1].name) != 0)
            entries[kept++] = entries[i];
    }
    record->count = kept;
    qsort(entries, kept, sizeof *entries, compare_stamps);
}

static enum imgpre_status parse(struct record *record, struct imgpre_error *error)
{
    char *text = record->text.data;
    size_t lines = 0;
    size_t start = 0;

    for (size_t i = 0; i < record->text.size; i++)
        lines += text[i] == '\n';
    record->entries = calloc(lines + 1, sizeof *record->entries);
    if (!record->entries)
        return fail_memory(error);
    for (size_t i = 0; i < record->text.size; i++) {
        if (text[i] != '\n')
            continue;
        text[i] = '\0';
        record->count += parse_line(text + start, &record->entries[record->count]);
        start = i + 1;
    }
    keep_latest(record);
    return IMGPRE_OK;
}

static void forget_entries(struct record *record)
{
    buffer_free(&record->text);
    free(record->entries);
    record->entries = NULL;
    record->count = 0;
}

enum imgpre_status record_read(struct record *record, struct imgpre_error *error)
{
    const char *path = buffer_text(&record->path);

    forget_entries(record);
    if (!record_exists(record))
        return IMGPRE_OK;

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return fail_errno(error, errno, path);

    enum imgpre_status status = read_to_end(fd, &record->text, SIZE_MAX, error);

    close(fd);
    if (status == IMGPRE_ERR_IO)
        error_prefix(error, "%s", path);
    return status == IMGPRE_OK ? parse(record, error) : status;
}

void record_entry_path(const struct record *record, const struct record_entry *entry,
                       struct buffer *path)
{
    const char *own = buffer_text(&record->path);

    buffer_clear(path);
    buffer_add(path, own, (size_t)(path_base(own) - own));
    buffer_add_text(path, entry->name);
}

static bool is_there(const struct record *record, const struct record_entry *entry,
                     struct buffer *path)
{
    struct stat file;

    record_entry_path(record, entry, path);
    return !path->failed && stat(buffer_text(path), &file) == 0 && S_ISREG(file.st_mode) &&
           (uint64_t)file.st_size == entry->size;
}

const struct record_entry *record_find(const struct record *record, uint64_t stamp)
{
    size_t low = 0;
    size_t high = record->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (record->entries[middle].stamp < stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low < record->count && record->entries[low].stamp == stamp ? &record->entries[low]
                                                                      : NULL;
}

bool record_holds(const struct record *record, uint64_t recipe, uint64_t stamp)
{
    const struct record_entry *entry = stamp ? record_find(record, stamp) : NULL;
    struct buffer path = { 0 };
    uint64_t found = 0;
    uint64_t wanted = 0;

    for (; entry && entry < record->entries + record->count && entry->stamp == stamp; entry++) {
        if (entry->recipe == recipe) {
            wanted = entry->count;
            found += is_there(record, entry, &path);
        }
    }
    buffer_free(&path);
    return found > 0 && found == wanted;
}

/* The number of entries from `first` on that one recipe made from one stamp. */
static size_t count_siblings(const struct record *record, size_t first)
{
    const struct record_entry *entries = record->entries;
    size_t end = first + 1;

    while (end < record->count && entries[end].stamp == entries[first].stamp &&
           entries[end].recipe == entries[first].recipe)
        end++;
    return end - first;
}

size_t record_count_leftovers(const struct record *record, const struct record_entry **example)
{
    struct buffer path = { 0 };
    size_t count = 0;

    for (size_t first = 0, siblings; first < record->count; first += siblings) {
        const struct record_entry *group = &record->entries[first];

        siblings = count_siblings(record, first);
        for (size_t i = 0; group->stamp && siblings < group->count && i < siblings; i++) {
            if (is_there(record, &group[i], &path) && count++ == 0)
                *example = &group[i];
        }
    }
    buffer_free(&path);
    return count;
}

enum imgpre_status record_append(const struct record *record, const struct buffer *lines,
                                 struct imgpre_error *error)
{
    TRY(buffer_status(lines, error));

    int number = write_all(record->fd, lines->data, lines->size);

    return number ? fail_errno(error, number, buffer_text(&record->path)) : IMGPRE_OK;
}

enum imgpre_status record_add(const struct record *record, const struct record_entry *entry,
                              struct imgpre_error *error)
{
    struct buffer line = { 0 };

    record_format(&line, entry);

    enum imgpre_status status = record_append(record, &line, error);

    buffer_free(&line);
    return status;
}

/* Into a new file, so that neither a reader nor a kill finds the record half written. */
static enum imgpre_status rewrite(const struct record *record, struct imgpre_error *error)
{
    struct buffer lines = { 0 };

    for (size_t i = 0; i < record->count; i++)
        record_format(&lines, &record->entries[i]);

    enum imgpre_status status = output_put(buffer_text(&record->path), &lines, OUTPUT_ITEM, error);

    buffer_free(&lines);
    return status;
}

enum imgpre_status record_tidy(struct record *record, size_t items, struct imgpre_error *error)
{
    struct stat file;

    forget_entries(record);
    if (fstat(record->fd, &file) != 0 || (uint64_t)file.st_size / TIDIED_BYTES > items ||
        flock(record->fd, LOCK_EX | LOCK_NB) != 0)
        return IMGPRE_OK;
    TRY(record_read(record, error));
    TRY(rewrite(record, error));
    close_file(record);
    return IMGPRE_OK;
}

void record_close(struct record *record)
{
    close_file(record);
    forget_entries(record);
    buffer_free(&record->path);
}
