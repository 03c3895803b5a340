/* SPDX-License-Identifier: MIT */
#include "base/buffer.h"

#include "tests/unit/suite.h"

enum {
    PIECES = 1000
};

static void keeps_its_bytes_as_it_grows(void)
{
    struct buffer buffer = {0};
    for (uint32_t i = 0; i < PIECES; i++)
        buffer_add(&buffer, &i, sizeof i);
    ASSERT_NUMBER(buffer.size, PIECES * sizeof(uint32_t));
    for (uint32_t i = 0; i < PIECES; i++)
        CU_ASSERT(memcmp(buffer.bytes + i * sizeof i, &i, sizeof i) == 0);
    free(buffer.bytes);
}

static void reserves_room_at_its_end(void)
{
    struct buffer buffer = {0};
    buffer_add(&buffer, "", 0);
    CU_ASSERT(buffer.bytes != NULL);
    buffer_add(&buffer, "abc", 3);
    unsigned char *room = buffer_reserve(&buffer, PIECES);
    CU_ASSERT(room == buffer.bytes + 3 && buffer.capacity >= 3 + PIECES);
    ASSERT_NUMBER(buffer.size, 3);
    free(buffer.bytes);
}

static void survives_a_lack_of_memory(void)
{
#ifdef __SANITIZE_ADDRESS__
    suite_skip("AddressSanitizer ends a program that asks for too much memory");
#else
    struct buffer buffer = {0};
    CU_ASSERT(buffer_try_add(&buffer, "abc", sizeof "abc"));
    CU_ASSERT(!buffer_try_add(&buffer, "", SIZE_MAX / 8));
    ASSERT_NUMBER(buffer.size, sizeof "abc");
    ASSERT_TEXT((const char *)buffer.bytes, "abc");
    CU_ASSERT(!buffer_has_room(&buffer, PIECES));
    free(buffer.bytes);
#endif
}

SUITE(TEST(keeps_its_bytes_as_it_grows), TEST(reserves_room_at_its_end),
      TEST(survives_a_lack_of_memory));
