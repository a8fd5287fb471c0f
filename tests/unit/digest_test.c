#include "base/digest.h"

#include "base/size.h"
#include "unit.h"

/* From OpenSSL's SipHash, with a key and messages of the bytes 0, 1, 2 and so on. */
static void test_known_digests_however_the_bytes_are_cut(void **state)
{
    static const struct {
        size_t size;
        struct digest digest;
    } known[] = {
        { 0, { { 0xe6a825ba047f81a3, 0x930255c71472f66d } } },
        { 1, { { 0x44af996bd8c187da, 0x45fc229b11597634 } } },
        { 7, { { 0x53c1dbd8beebf1a1, 0x3982f01fa64ab8c0 } } },
        { 8, { { 0x61f55862baa9623b, 0xb49714f364e2830f } } },
        { 15, { { 0x11a8b03399e99354, 0xd9c3cf970fec087e } } },
        { 63, { { 0x4a83502f77d15051, 0x7cbd3f979a063e50 } } },
    };
    const struct digest_key key = { { 0x0706050403020100, 0x0f0e0d0c0b0a0908 } };
    uint8_t bytes[64];

    (void)state;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)i;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        for (size_t cut = 0; cut <= known[i].size; cut++) {
            struct digester digester = digest_start(key);
            size_t taken = digest_add(&digester, bytes, cut);
            struct digest digest = digest_finish(digester, bytes + taken, known[i].size - taken);

            assert_memory_equal(&digest, &known[i].digest, sizeof digest);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_digests_however_the_bytes_are_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
