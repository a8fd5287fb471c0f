/* The contract of imgpre_loader.h. tests/cli/test_loader_in_c.py checks whole epochs. */
#include "imgpre_loader.h"

#include <string.h>

#include "unit.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char picture[] = "P5 2 1 255\n\x07\x09";
static const struct imgpre_place start = { 0 };

static void expect_refusal(const char *const *words, enum imgpre_status status, const char *cause)
{
    struct imgpre_loader *loader;
    struct imgpre_error error;

    assert_int_equal(imgpre_loader_new("tensorize", words, &loader, &error), status);
    assert_non_null(strstr(error.message, cause));
    assert_null(loader);
    assert_int_equal(imgpre_loader_new("tensorize", words, &loader, NULL), status);
}

static void bad_words_are_refused_with_their_cause(void **state)
{
    (void)state;
    expect_refusal(NULL, IMGPRE_ERR_NULL, "words");
    expect_refusal(WORDS("--shuffle"), IMGPRE_ERR_ARGUMENT, "no input");
    expect_refusal(WORDS("-"), IMGPRE_ERR_ARGUMENT, "standard input");
    expect_refusal(WORDS("missing/"), IMGPRE_ERR_IO, "missing/");
    expect_refusal(WORDS(".", "+", "gray"), IMGPRE_ERR_ARGUMENT, "chain");
    expect_refusal(WORDS(".", "--batch-size", "0"), IMGPRE_ERR_ARGUMENT, "--batch-size");
    expect_refusal(WORDS(".", "--epoch", "1"), IMGPRE_ERR_ARGUMENT, "--epoch");
    expect_refusal(WORDS(".", "--manifest", "m"), IMGPRE_ERR_ARGUMENT, "--manifest");
    expect_refusal(WORDS(".", "--stream"), IMGPRE_ERR_ARGUMENT, "mixed");
    expect_refusal(WORDS("--items", "1", "--labels", "dirs"), IMGPRE_ERR_ARGUMENT, "--labels");
    expect_refusal(WORDS("--stream", "--shuffle"), IMGPRE_ERR_UNSUPPORTED, "whole list");
}

static const struct imgpre_event *expect_event(struct imgpre_epoch *epoch,
                                               enum imgpre_event_kind kind, uint64_t number)
{
    const struct imgpre_event *event;

    assert_int_equal(imgpre_epoch_next(epoch, -1, &event, NULL), IMGPRE_OK);
    assert_int_equal(event->kind, kind);
    assert_int_equal(event->number, number);
    return event;
}

static void requests_come_until_they_are_met(void **state)
{
    struct imgpre_loader *loader;
    struct imgpre_epoch *epoch;
    uint64_t memory[2];

    (void)state;
    assert_int_equal(
        imgpre_loader_new("convert", WORDS("--items", "1", "--batch-size", "4"), &loader, NULL),
        IMGPRE_OK);
    assert_int_equal(imgpre_epoch_open(loader, &start, 1, 1, &epoch, NULL), IMGPRE_ERR_ARGUMENT);
    assert_null(epoch);
    assert_int_equal(imgpre_epoch_open(loader, &start, 0, 1, &epoch, NULL), IMGPRE_OK);
    expect_event(epoch, IMGPRE_EVENT_COUNT, 1);
    assert_int_equal(imgpre_epoch_give_item(epoch, picture, 1, NULL), IMGPRE_ERR_ARGUMENT);

    expect_event(epoch, IMGPRE_EVENT_WANTS_ITEM, 0);
    expect_event(epoch, IMGPRE_EVENT_WANTS_ITEM, 0);
    assert_int_equal(imgpre_epoch_give_memory(epoch, memory, NULL), IMGPRE_ERR_ARGUMENT);
    assert_int_equal(imgpre_epoch_give_item(epoch, NULL, 0, NULL), IMGPRE_ERR_NULL);
    assert_int_equal(imgpre_epoch_give_item(epoch, picture, strlen(picture), NULL), IMGPRE_OK);

    expect_event(epoch, IMGPRE_EVENT_WANTS_MEMORY, 8);
    assert_int_equal(imgpre_epoch_give_memory(epoch, (char *)memory + 1, NULL),
                     IMGPRE_ERR_ARGUMENT);
    expect_event(epoch, IMGPRE_EVENT_WANTS_MEMORY, 8);
    assert_int_equal(imgpre_epoch_give_memory(epoch, memory, NULL), IMGPRE_OK);

    const struct imgpre_event *event = expect_event(epoch, IMGPRE_EVENT_BATCH, 0);

    assert_int_equal(event->place.batch, 1);
    assert_int_equal(event->batch->size, 1);
    assert_string_equal(event->batch->names[0], "0");
    assert_ptr_equal(event->batch->arrays[0].data, memory);
    assert_memory_equal(memory, "\x07\x09", 2);
    expect_event(epoch, IMGPRE_EVENT_END, 0);
    expect_event(epoch, IMGPRE_EVENT_END, 0);
    imgpre_epoch_close(epoch);
    imgpre_loader_free(loader);
}

static void null_is_no_crash(void **state)
{
    const struct imgpre_event *event;
    struct imgpre_epoch *epoch;

    (void)state;
    assert_int_equal(imgpre_loader_new("convert", WORDS("."), NULL, NULL), IMGPRE_ERR_NULL);
    assert_int_equal(imgpre_epoch_open(NULL, &start, 0, 1, &epoch, NULL), IMGPRE_ERR_NULL);
    assert_int_equal(imgpre_epoch_next(NULL, 0, &event, NULL), IMGPRE_ERR_NULL);
    assert_null(imgpre_loader_describe(NULL));
    imgpre_epoch_close(NULL);
    imgpre_loader_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_words_are_refused_with_their_cause),
        cmocka_unit_test(requests_come_until_they_are_met),
        cmocka_unit_test(null_is_no_crash),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
