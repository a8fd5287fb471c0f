#include "codecs/pnm/format.h"

#include "codecs/pnm/header.h"

static bool pnm_recognise(struct span head)
{
    return netpbm_has_magic(head, "123456");
}

static bool pam_recognise(struct span head)
{
    return netpbm_has_magic(head, "7");
}

const struct image_format format_pnm = {
    .name = "pnm",
    .title = "PNM",
    .extensions = (const char *const[]){ "pnm", "pgm", "ppm", "pbm", NULL },
    .recognise = pnm_recognise,
    .reading = &pnm_reading,
    .writing = &pnm_writing,
};

const struct image_format format_pam = {
    .name = "pam",
    .title = "PAM",
    .extensions = (const char *const[]){ "pam", NULL },
    .recognise = pam_recognise,
    .reading = &pnm_reading,
    .writing = &pnm_writing,
};
