#include "chain/loaded_files.h"

#include <string.h>

bool loaded_image(const struct imgpre_chain *chain, const char *path, struct image *image)
{
    for (const struct chain_file *file = chain->files; file; file = file->next) {
        if (file->image.view.data && strcmp(file->path, path) == 0) {
            *image = file->image;
            return true;
        }
    }
    return false;
}

bool loaded_table(const struct imgpre_chain *chain, const char *path, struct number_table *table)
{
    for (const struct chain_file *file = chain->files; file; file = file->next) {
        if (file->table.values && strcmp(file->path, path) == 0) {
            *table = file->table;
            return true;
        }
    }
    return false;
}

static enum imgpre_status check_found(const struct step_setup *setup, const char *path, bool found)
{
    return found ? IMGPRE_OK : fail(setup->error, IMGPRE_ERR_DATA, "%s was not read so", path);
}

static enum imgpre_status load_image(const struct step_setup *setup, const char *path,
                                     struct image *image)
{
    return check_found(setup, path, loaded_image(setup->loader, path, image));
}

static enum imgpre_status load_table(const struct step_setup *setup, const char *path,
                                     struct number_table *table)
{
    return check_found(setup, path, loaded_table(setup->loader, path, table));
}

static enum imgpre_status ignore(const struct step_setup *setup, const char *text)
{
    (void)setup;
    (void)text;
    return IMGPRE_OK;
}

struct step_setup loaded_files_setup(const struct imgpre_chain *chain, struct arena *arena,
                                     struct imgpre_error *error)
{
    return (struct step_setup){ .is_mask = chain->options.plan.mask,
                                .arena = arena,
                                .error = error,
                                .load_image = load_image,
                                .load_table = load_table,
                                .note_file = ignore,
                                .warn = ignore,
                                .loader = (void *)chain };
}
