/* Tables of numbers, lists of paths (which are not opened), JSON and Hugging Face configs. */
#include <cJSON.h>
#include <math.h>
#include <stdio.h>

#include "chain/parse.h"
#include "fuzz.h"
#include "io/text/json_file.h"
#include "io/text/number_file.h"
#include "io/text/path_list.h"

static void read_numbers(const char *path, struct imgpre_error *error)
{
    struct arena arena = { 0 };
    struct number_table table;

    if (succeeded(number_table_read(path, &arena, &table, error), error)) {
        require(table.rows > 0 && table.columns > 0 && table.lines[table.rows - 1] > 0);
        for (size_t i = 0; i < table.rows * table.columns; i++)
            require(isfinite(table.values[i]));
    }
    arena_free(&arena);
}

static enum imgpre_status visit_path(void *context, const char *path, struct imgpre_error *error)
{
    (void)context;
    (void)error;
    require(path[0] != '\0');
    return IMGPRE_OK;
}

static void read_model(const char *path, const char *options, struct imgpre_error *error)
{
    struct imgpre_chain *chain;
    char text[256];

    snprintf(text, sizeof text, "tensorize --hf-config %s %s", path, options);
    succeeded(chain_parse(text, &chain, error), error);
    chain_free(chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_as_file(data, size);
    struct imgpre_error error = { 0 };
    cJSON *root;

    read_numbers(path, &error);
    succeeded(path_list_read(path, false, visit_path, NULL, &error), &error);
    succeeded(path_list_read(path, true, visit_path, NULL, &error), &error);
    if (succeeded(json_read(path, &root, &error), &error)) {
        cJSON_Delete(root);
        read_model(path, "", &error);
        read_model(path, "--size 96 --hf-backend torchvision", &error);
    }
    return 0;
}
