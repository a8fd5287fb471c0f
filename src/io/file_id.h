/* What makes two paths the same file. */
#ifndef IO_FILE_ID_H
#define IO_FILE_ID_H

#include <stdbool.h>
#include <sys/stat.h>

struct file_id {
    dev_t device;
    ino_t inode; /* 0 for no file */
};

static inline struct file_id file_id_of(const struct stat *file)
{
    return (struct file_id){ file->st_dev, file->st_ino };
}

/* `path` may be NULL. */
static inline struct file_id file_id_at(const char *path)
{
    struct stat file;

    return path && stat(path, &file) == 0 ? file_id_of(&file) : (struct file_id){ 0 };
}

static inline bool same_file(struct file_id a, struct file_id b)
{
    return a.inode != 0 && a.inode == b.inode && a.device == b.device;
}

static inline bool is_folder(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static inline bool is_regular_file(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

/* True if both paths lead to one file, whether or not it, or its folder, exists yet. */
bool is_same_place(const char *a, const char *b);

#endif
