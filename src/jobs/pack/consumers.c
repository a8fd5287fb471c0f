#include "jobs/pack/consumers.h"

#include <stdio.h>
#include <string.h>

void image_endings_note(struct image_endings *endings, const char *ending)
{
    if (!*endings->first)
        snprintf(endings->first, sizeof endings->first, "%s", ending);
    else if (!*endings->second && strcmp(ending, endings->first) != 0)
        snprintf(endings->second, sizeof endings->second, "%s", ending);
}

/* Both readers name a field by its extension, and load_dataset looks at only five samples. */
void warn_of_mixed_formats(const struct image_endings *endings, const struct observer *observer)
{
    struct imgpre_error note;

    if (!*endings->second)
        return;
    error_set(&note,
              "the shards mix .%s and .%s images, so Hugging Face's load_dataset fails or gives "
              "None for some, and webdataset needs \"%s;%s\"; add -f %s to make them alike",
              endings->first, endings->second, endings->first, endings->second, endings->first);
    observer->warn(observer->context, NULL, note.message);
}

/* It goes by the folder's commonest extension, and in a draw prefers .json to .tar. */
void warn_of_lone_shard(const struct shard_pattern *pattern, const struct observer *observer)
{
    struct imgpre_error note;

    error_set(&note,
              "beside a lone shard, Hugging Face's load_dataset(FOLDER) takes the index for the "
              "data; call load_dataset(\"webdataset\", data_files=\"%.300s*.tar\")",
              buffer_text(&pattern->before));
    observer->warn(observer->context, NULL, note.message);
}
