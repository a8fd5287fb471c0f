/* Finds the file, the settings in it and their class, and runs that class's rule. */
#include "chain/models/hf_config.h"

#include <cJSON.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "chain/models/hf/classes.h"
#include "io/text/json_file.h"
#include "steps/tensor/settings.h"

/* Where a model's folder may have its settings, in the order in which transformers looks. */
static const char *const file_names[] = { "processor_config.json", "preprocessor_config.json",
                                          "config.json" };

static const cJSON *timm_settings(const cJSON *root)
{
    if (hf_member(root, "pretrained_cfg"))
        return hf_member(root, "pretrained_cfg");
    /* Older files hold them at the top. */
    return hf_member(root, "architecture") && hf_member(root, "input_size") ? root : NULL;
}

/* NULL if the settings are not a part of the file. */
static const cJSON *nested_settings(const cJSON *root)
{
    const cJSON *timm = timm_settings(root);

    return timm ? timm : hf_member(root, "image_processor");
}

static enum imgpre_status read_folder(const char *folder, struct buffer *path, cJSON **root,
                                      struct imgpre_error *error)
{
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    struct stat file;

    for (size_t i = 0; i < COUNT_OF(file_names); i++) {
        buffer_clear(path);
        buffer_printf(path, "%s%s%s", folder, separator, file_names[i]);
        TRY(buffer_status(path, error));
        /* A link that leads nowhere, in a cache that is half fetched, is not to be passed over. */
        if (lstat(buffer_text(path), &file) != 0)
            continue;
        TRY(json_read(buffer_text(path), root, error));
        if (strcmp(file_names[i], "preprocessor_config.json") == 0 || nested_settings(*root))
            return IMGPRE_OK;
        cJSON_Delete(*root);
        *root = NULL;
    }
    return fail(error, IMGPRE_ERR_DATA,
                "%s: it has no preprocessor_config.json, no processor_config.json with an "
                "image_processor, and no config.json from timm",
                folder);
}

static enum imgpre_status read_config(const char *typed, struct buffer *path, cJSON **root,
                                      struct imgpre_error *error)
{
    struct stat file;
    bool exists = stat(typed, &file) == 0;

    if (exists && S_ISDIR(file.st_mode))
        return read_folder(typed, path, root, error);
    if (!exists && errno == ENOENT)
        return fail(error, IMGPRE_ERR_IO,
                    "%s: no such file or folder; --hf-config takes a path, and fetches no model "
                    "by its name",
                    typed);
    buffer_add_text(path, typed);
    TRY(buffer_status(path, error));
    return json_read(typed, root, error);
}

static bool is_plain_switch(const char *key)
{
    static const char *const known[] = { "do_resize", "do_center_crop", "do_rescale",
                                         "do_normalize", "do_convert_rgb" };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(key, known[i]) == 0)
            return true;
    }
    return false;
}

/* Early ViT models name no class. Their rules serve if nothing depends on which class it is. */
static enum imgpre_status assume_class(const cJSON *config, struct hf_class *class,
                                       struct imgpre_error *error)
{
    const cJSON *size = hf_member(config, "size");
    bool has_crop = hf_member(config, "crop_size");
    bool is_plain = size && !hf_member(config, "crop_pct") && !(has_crop && cJSON_IsNumber(size)) &&
                    (has_crop || !cJSON_IsTrue(hf_member(config, "do_center_crop")));

    for (const cJSON *item = config->child; item; item = item->next) {
        if (cJSON_IsTrue(item) && strncmp(item->string, "do_", 3) == 0)
            is_plain &= is_plain_switch(item->string);
    }
    if (!is_plain)
        return fail(error, IMGPRE_ERR_DATA,
                    "it has no image_processor_type, and its rules depend on the class; "
                    "give a model's folder or its preprocessor_config.json, or add that key");
    TRY(hf_class_find("ViTImageProcessor", class, error));
    if (has_crop)
        class->traits |= HF_CROPS;
    return IMGPRE_OK;
}

static enum imgpre_status find_class(const cJSON *root, const cJSON *config, struct hf_class *class,
                                     struct imgpre_error *error)
{
    const cJSON *type = hf_member(config, "image_processor_type");

    if (!config || !cJSON_IsObject(config))
        return fail(error, IMGPRE_ERR_DATA, "it must hold a JSON object");
    if (timm_settings(root)) {
        *class = hf_timm_class;
        return IMGPRE_OK;
    }
    if (!type)
        type = hf_member(config, "feature_extractor_type");
    if (!type)
        return assume_class(config, class, error);
    if (!cJSON_IsString(type))
        return fail(error, IMGPRE_ERR_DATA, "%s must be a class name", type->string);
    return hf_class_find(type->valuestring, class, error);
}

static void choose_backend(struct hf_model *model, const struct param_set *options)
{
    const struct tensorize *typed = options->args;
    bool lacks_pillow = hf_has_trait(model, HF_NO_PILLOW);

    model->is_torchvision = param_given(options, "hf-backend")
                                ? typed->hf_backend == BACKEND_TORCHVISION
                                : lacks_pillow;
    if (model->is_torchvision ? hf_has_trait(model, HF_NO_TORCHVISION) : lacks_pillow)
        hf_refuse(model, "%s has only --hf-backend %s", model->class.name,
                  lacks_pillow ? "torchvision" : "pillow");
}

static enum imgpre_status warn_of_unread_keys(const struct hf_model *model, const char *path,
                                              const struct step_setup *setup)
{
    struct buffer keys = { 0 };
    struct imgpre_error warning;
    enum imgpre_status status;

    hf_list_unread_keys(model, &keys);
    status = buffer_status(&keys, setup->error);
    if (status == IMGPRE_OK && keys.size > 0) {
        error_set(&warning, "%s: these keys do not change the pixels of %s, and are ignored: %s",
                  path, model->class.name, buffer_text(&keys));
        status = setup->warn(setup, warning.message);
    }
    buffer_free(&keys);
    return status;
}

static enum imgpre_status expand(const cJSON *root, const char *path,
                                 const struct step_setup *setup, struct buffer *chain)
{
    struct tensorize *typed = setup->options->args;
    struct hf_model model = {
        .config = nested_settings(root) ? nested_settings(root) : root,
        .is_mask = setup->is_mask,
        .typed_size = typed->size.width,
        .chain = chain,
        .error = setup->error,
    };

    TRY(find_class(root, model.config, &model.class, setup->error));
    choose_backend(&model, setup->options);
    model.class.rule(&model);
    if (model.typed_size)
        hf_refuse(&model,
                  "--size cannot scale the geometry of %s; change \"size\" in a copy of the file",
                  model.class.name);
    TRY(model.status);
    typed->processor = (struct processor){ model.class.name, model.pads_batch };
    TRY(buffer_status(chain, setup->error));
    return warn_of_unread_keys(&model, path, setup);
}

enum imgpre_status hf_config_expand(const struct step_setup *setup, struct buffer *chain_text)
{
    const struct tensorize *typed = setup->options->args;
    struct buffer path = { 0 };
    cJSON *root = NULL;
    enum imgpre_status status = read_config(typed->hf_config, &path, &root, setup->error);

    if (status == IMGPRE_OK) {
        status = expand(root, buffer_text(&path), setup, chain_text);
        if (status != IMGPRE_OK)
            error_prefix(setup->error, "%s", buffer_text(&path));
    }
    if (status == IMGPRE_OK)
        status = setup->note_file(setup, buffer_text(&path));
    cJSON_Delete(root);
    buffer_free(&path);
    return status;
}
