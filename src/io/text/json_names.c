#include "io/text/json_names.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void decode_hex(char *text)
{
    char *out = text;

    for (; *text; text += 2)
        *out++ = (char)strtoul((const char[]){ text[0], text[1], '\0' }, NULL, 16);
    *out = '\0';
}

enum imgpre_status json_read_name(const struct cJSON *object, const char *key, struct arena *arena,
                                  const char **name, struct imgpre_error *error)
{
    char hex_key[64];

    snprintf(hex_key, sizeof hex_key, "%s_hex", key);

    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    const char *hex = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, hex_key));

    *name = NULL;
    if (!text)
        return IMGPRE_OK;
    if (hex && strlen(hex) % 2 == 0 && strspn(hex, "0123456789abcdef") == strlen(hex))
        text = hex;

    char *copy = arena_text(arena, text, strlen(text));

    if (!copy)
        return fail_memory(error);
    if (text == hex)
        decode_hex(copy);
    *name = copy;
    return IMGPRE_OK;
}
