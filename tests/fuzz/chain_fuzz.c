/* Chain text. No file may be opened: besides the checks here, the working folder is empty. */
#include <string.h>

#include "base/size.h"
#include "fuzz.h"

static const char *const file_options[] = {
    "--beta", "--classes",   "--colormap", "--dark",  "--flat",      "--gamma",
    "--psf",  "--hf-config", "--labels",   "--table", "--reference", "convolve",
};

static bool may_name_a_file(const uint8_t *data, size_t size)
{
    char *bare = copy_input(data, size);
    size_t length = 0;
    bool may = memchr(data, '/', size) != NULL;

    /* Quoting can hide a name. */
    for (size_t i = 0; i < size; i++) {
        if (!strchr("'\"\\\n", data[i]))
            bare[length++] = (char)data[i];
    }
    bare[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(file_options); i++)
        may = may || strstr(bare, file_options[i]);
    free(bare);
    return may;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (may_name_a_file(data, size))
        return 0;

    char *text = copy_input(data, size);
    struct imgpre_error error = { 0 };
    struct imgpre_chain *chain;
    bool is_parsed = succeeded(imgpre_chain_parse(text, &chain, &error), &error);

    require(is_parsed == (chain != NULL));
    imgpre_chain_free(chain);
    free(text);
    return 0;
}
