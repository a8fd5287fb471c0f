#include "items/folder_listing.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/parallel.h"
#include "base/path.h"
#include "base/size.h"
#include "items/names.h"

enum { FOLDERS_PER_THREAD = 8 };

struct subfolder {
    size_t position; /* in its parent's listing */
    struct buffer path;
    struct folder_listing listing;
};

void folder_listing_read(struct folder_listing *listing, const char *path)
{
    DIR *folder = opendir(path);

    *listing = (struct folder_listing){ .open_errno = folder ? 0 : errno };
    if (!folder)
        return;
    for (;;) {
        errno = 0;

        const struct dirent *entry = readdir(folder);

        if (!entry)
            break;
        if (is_hidden_name(entry->d_name))
            continue;
        buffer_add(&listing->entries, &entry->d_type, 1);
        buffer_add(&listing->entries, entry->d_name, strlen(entry->d_name) + 1);
    }
    listing->read_errno = errno;
    closedir(folder);
}

bool folder_listing_next(const struct folder_listing *listing, size_t *position,
                         struct folder_entry *entry)
{
    if (*position >= listing->entries.size)
        return false;

    const char *stored = (const char *)listing->entries.data + *position;

    *entry = (struct folder_entry){ .name = stored + 1, .type = (unsigned char)*stored };
    *position += 1 + strlen(entry->name) + 1;
    return true;
}

static size_t count_of(const struct subfolders *subfolders)
{
    return subfolders->at.size / sizeof(struct subfolder);
}

static struct subfolder *subfolder_at(const struct subfolders *subfolders, size_t index)
{
    return (struct subfolder *)subfolders->at.data + index;
}

static void read_subfolder(void *context, size_t index, int thread)
{
    struct subfolder *subfolder = subfolder_at(context, index);

    (void)thread;
    folder_listing_read(&subfolder->listing, buffer_text(&subfolder->path));
}

/* The first may be a link, which only the walk knows for a folder. False if memory runs out. */
static bool read_from(struct subfolders *subfolders, const struct folder_listing *parent,
                      size_t first, const char *path, int threads)
{
    size_t most = (size_t)threads * FOLDERS_PER_THREAD;
    struct folder_entry entry;

    subfolders_free(subfolders);
    for (size_t position = first, next = first;
         count_of(subfolders) < most && folder_listing_next(parent, &next, &entry);
         position = next) {
        if (position != first && entry.type != DT_DIR)
            continue;

        struct subfolder *added = buffer_extend(&subfolders->at, sizeof *added);

        if (!added)
            return false;
        *added = (struct subfolder){ .position = position };
        buffer_printf(&added->path, "%.*s%s", (int)(path_base(path) - path), path, entry.name);
        if (added->path.failed)
            return false;
    }

    size_t count = count_of(subfolders);

    parallel_for(divide_up((int)count, FOLDERS_PER_THREAD), count, read_subfolder, subfolders);
    return true;
}

const struct folder_listing *subfolders_get(struct subfolders *subfolders,
                                            const struct folder_listing *parent, size_t position,
                                            const char *path, int threads)
{
    while (subfolders->next < count_of(subfolders) &&
           subfolder_at(subfolders, subfolders->next)->position < position)
        subfolders->next++;

    bool is_read = subfolders->next < count_of(subfolders) &&
                   subfolder_at(subfolders, subfolders->next)->position == position;

    if (!is_read && !read_from(subfolders, parent, position, path, max_int(threads, 1)))
        return NULL;
    return &subfolder_at(subfolders, subfolders->next)->listing;
}

void subfolders_free(struct subfolders *subfolders)
{
    for (size_t i = 0; i < count_of(subfolders); i++) {
        buffer_free(&subfolder_at(subfolders, i)->path);
        buffer_free(&subfolder_at(subfolders, i)->listing.entries);
    }
    buffer_free(&subfolders->at);
    subfolders->next = 0;
}
