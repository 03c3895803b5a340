/* SPDX-License-Identifier: MIT */
#include "base/statistics.h"

#include "tests/unit/suite.h"

static void sorts_costs_that_a_double_cannot_tell_apart(void)
{
    amount_t values[] = {INT64_MAX, -1, INT64_MAX - 1};
    amounts_sort(values, 3);
    CU_ASSERT(values[0] == -1 && values[1] == INT64_MAX - 1 && values[2] == INT64_MAX);
}

static void a_percentile_between_two_values_follows_its_rule(void)
{
    static const amount_t sorted[] = {10, 20, 60, 100};
    CU_ASSERT(percentile(sorted, 4, 75, BETWEEN_LOWER) == 60);
    CU_ASSERT(percentile(sorted, 4, 75, BETWEEN_HIGHER) == 100);
    CU_ASSERT(percentile(sorted, 4, 75, BETWEEN_LINEAR) == 70);
}

static void a_percentile_at_a_value_is_that_value(void)
{
    static const amount_t sorted[] = {10, 20, 60};
    for (enum between between = BETWEEN_LOWER; between <= BETWEEN_LINEAR; between++) {
        for (size_t i = 0; i < 3; i++)
            CU_ASSERT(percentile(sorted, 3, 50 * i, between) == sorted[i]);
    }
}

static void quartiles_interpolate(void)
{
    struct quartiles one = quartiles_of((amount_t[]){7}, 1);
    struct quartiles four = quartiles_of((amount_t[]){40, 10, 30, 20}, 4);
    struct quartiles five = quartiles_of((amount_t[]){3, 1000, 1, 4, 2}, 5);
    CU_ASSERT(one.median == 7 && one.range == 0);
    CU_ASSERT(four.median == 25 && four.range == 32.5L - 17.5L);
    CU_ASSERT(five.median == 3 && five.range == 2);
}

SUITE(TEST(sorts_costs_that_a_double_cannot_tell_apart),
      TEST(a_percentile_between_two_values_follows_its_rule),
      TEST(a_percentile_at_a_value_is_that_value), TEST(quartiles_interpolate));
