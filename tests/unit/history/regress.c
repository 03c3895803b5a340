/* SPDX-License-Identifier: MIT */
/* The rules file, and the statistics that judge a series of costs. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "history/regress/baseline.h"
#include "history/regress/metric_kinds.h"
#include "tests/unit/suite.h"

enum {
    MOST_POINTS = 200
};

static struct rules rules;

/* Returns the error, or "". */
static const char *read_bytes(const char *bytes, size_t size)
{
    static struct algprof_settings_error error;
    rules_release(&rules);
    rules_init(&rules);
    return rules_read(&rules, "r.ini", bytes, size, &error) ? "" : error.message;
}

static const char *read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

static void assert_is_the_fitters_rule(void)
{
    char *text = rules_format(&rules);
    ASSERT_TEXT(strstr(text, "Component"),
                "Component = [\"Fit\\\\d{1,2}\", \"B\"]\nRelative = 2.5%\nAbsolute = 1500\n");
    free(text);
}

static void all_spellings_mean_the_same(void)
{
    static const char *const texts[] = {
        "[rule]\nComponent = Fit\\d{1,2}, B\nRelative = 2.5%\nAbsolute = 1500\n",
        ("\xef\xbb\xbf[ RULE fit ] ; c\r\n  component: [r'Fit\\d{1,2}',\r\n 'B',]\r\n"
         "\tRELATIVE=\"2.5 %\" # c\r\nabsolute = 1.5k"),
        "Component = \"Fit\\\\d{1,2}\"\rComponent += B\rRelative = +2.50%\rAbsolute = 1_500\r",
        "[Rules]\nAbsolute:1.5e3\nComponent = Fit\\d{1,2}\n  B\n\nRelative\xc2\xa0= '2.5%'\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ASSERT_TEXT(read_text(texts[i]), "");
        assert_is_the_fitters_rule();
    }
    char wide[256] = "\xff\xfe";
    for (size_t i = 0; texts[0][i] != '\0'; i++)
        wide[2 + 2 * i] = texts[0][i];
    ASSERT_TEXT(read_bytes(wide, 2 + 2 * strlen(texts[0])), "");
    assert_is_the_fitters_rule();
}

static void errors_name_the_line_and_the_cause(void)
{
    static const char *const cases[][2] = {
        {"\n[Fit]", "r.ini:2: unknown section [Fit]"},
        {"[.*Fitter]", "r.ini:1: expected 'Key = Value' or '[section]'"},
        {"flor = 1", "r.ini:1: unknown key 'flor'; the nearest valid key here is Floor"},
        {"Relative = 0.02", "r.ini:1: bad value '0.02' for Relative: expected a percentage"},
        {"Relative = -1%", "bad value '-1%'"},
        {"Relative = nan%", "bad value"},
        {"Floor = 1e999", "bad value"},
        {"Floor = 5m", "bad value"},
        {"Floor = 5%", "bad value '5%' for Floor: expected an amount"},
        {"Floor = 1,000", "Floor takes one value"},
        {"Floor =\nCreep = 1%", "r.ini:1: Floor needs a value"},
        {"Floor += 1", "Floor is not a list"},
        {"Floor = 1\nFloor = 2", "r.ini:2: this rule already has Floor"},
        {"Ignore = maybe", "expected yes or no"},
        {"Component = A,\n *B\nFloor = 1", "r.ini:2: bad pattern '*B'"},
        {"Metric = []\nFloor = 1", "Metric needs a pattern"},
        {"#\n[rule]\nComponent = A\n[rule]\nFloor = 1", "r.ini:2: this rule sets nothing"},
        {"[regress]\nFloor = 1", "r.ini:2: the key Floor belongs in a [rule] section"},
        {"[regress]\nHistory = 0", "r.ini:2: bad value '0' for History"},
        {"\n[alerts]\nMailTo = a@example.org", "r.ini:2: [alerts] has MailTo, and so needs"},
        {"Component = Z\xe4hler", "r.ini:1: the encoding is not UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(read_text(cases[i][0]), cases[i][1]);
}

static void a_rule_has_its_whole_name_and_its_line(void)
{
#define LONG_NAME "with a name that is longer than the fifty bytes that inih keeps"
    ASSERT_TEXT(read_text("\nFloor = 1\n[rule]\n[rule]\n# note\n[rule " LONG_NAME "]"), "");
    REQUIRE(rules.count == 4);
    ASSERT_NUMBER(rules.items[0].line, 2);
    ASSERT_NUMBER(rules.items[2].line, 4);
    ASSERT_NUMBER(rules.items[3].line, 6);
    ASSERT_TEXT(rules.items[3].name, LONG_NAME);
}

static void the_last_matching_rule_holds_for_each_key(void)
{
    ASSERT_TEXT(read_text("Relative = 1%\nFloor = 7\n"
                          "[rule]\nComponent = .*Fit, (none)\nMetric = D.*\nRelative = 9%\n"
                          "[rule]\nComponent = Ns.Fit.finalize\nFloor = off\n"),
                "");
    CU_ASSERT(rules_limits(&rules, "Ns.Fit.execute", "Dr").values[RULE_RELATIVE] == 9);
    CU_ASSERT(rules_limits(&rules, "(none)", "Dr").values[RULE_RELATIVE] == 9);
    CU_ASSERT(rules_limits(&rules, "Ns.Fit.execute", "Ir").values[RULE_RELATIVE] == 1);
    CU_ASSERT(rules_limits(&rules, "Fitter.execute", "Dr").values[RULE_RELATIVE] == 1);
    CU_ASSERT(rules_limits(&rules, "Ns.Fit.execute", "Dr").values[RULE_FLOOR] == 7);
    CU_ASSERT(rules_limits(&rules, "Ns.Fit.finalize", "Dr").values[RULE_FLOOR] == 0);
}

static void times_are_noisy_and_counts_are_not(void)
{
    static const char *const noisy[] = {"wall_ns", "TIME", "sysCpuTime", "PAPI_L1_DCM"};
    static const char *const exact[] = {"Ir", "D1mr", "sysCount", "PAPI_TOT_INS", "opens"};
    for (size_t i = 0; i < COUNT_OF(noisy); i++)
        CU_ASSERT(metric_is_noisy(noisy[i]));
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        CU_ASSERT(!metric_is_noisy(exact[i]));
}

static struct point points[MOST_POINTS];
static size_t point_count;
static struct limits limits;

static void begin_series(const char *text)
{
    ASSERT_TEXT(read_text(text), "");
    limits = rules_limits(&rules, "A.execute", "Ir");
    point_count = 0;
}

static enum movement movement_of(amount_t value)
{
    return baseline_assess(points, point_count, value, &limits).movement;
}

static void add(amount_t value, size_t times)
{
    REQUIRE(point_count + times <= MOST_POINTS);
    for (; times > 0; times--, point_count++)
        points[point_count] = (struct point){value, .trial = (int64_t)point_count + 1};
}

static void a_regression_never_becomes_the_baseline(void)
{
    begin_series("");
    add(1000, 1);
    add(800, 1);
    add(830, 150);
    CU_ASSERT(movement_of(830) == MOVEMENT_STEP);
    CU_ASSERT(movement_of(816) == MOVEMENT_NONE);
    CU_ASSERT(movement_of(783) == MOVEMENT_FALL);

    begin_series("Noisy = yes");
    add(1000, 6);
    add(1100, 150);
    CU_ASSERT(movement_of(1100) == MOVEMENT_STEP);
}

static void growth_from_nothing_needs_only_to_pass_the_floor(void)
{
    begin_series("Floor = 3\nRelative = 500%");
    add(0, 1);
    CU_ASSERT(movement_of(3) == MOVEMENT_NONE && movement_of(4) == MOVEMENT_STEP);
    begin_series("Relative = off");
    add(0, 1);
    CU_ASSERT(movement_of(1e18L) == MOVEMENT_NONE);
}

static void creep_is_measured_from_the_lowest_value(void)
{
    begin_series("");
    add(2000, 1);
    add(1000, 1);
    add(1015, 1);
    CU_ASSERT(movement_of(1020) == MOVEMENT_NONE && movement_of(1021) == MOVEMENT_CREEP);
}

static void a_gap_may_hide_small_steps_but_no_large_one(void)
{
    for (int after = 1080; after < 1200; after += 100) {
        begin_series("Creep = 10%");
        add(1000, 1);
        add(after, 2);
        points[1].follows_gap = true;
        CU_ASSERT(movement_of(after) == (after < 1100 ? MOVEMENT_NONE : MOVEMENT_STEP));
    }
}

/* Near to normal, with a mean of 0 and a standard deviation of 1. */
static amount_t noise(unsigned short seed[3])
{
    amount_t sum = -6;
    for (int i = 0; i < 12; i++)
        sum += erand48(seed);
    return sum;
}

static void noise_seldom_alerts_and_a_step_does(void)
{
    static const amount_t deviations[] = {0, 10, 30, 100};
    unsigned short seed[3] = {1, 2, 3};
    size_t false_alerts = 0;
    for (size_t series = 0; series < 40; series++) {
        amount_t deviation = deviations[series % COUNT_OF(deviations)];
        begin_series("Noisy = yes");
        for (size_t i = 0; i < 50; i++) {
            amount_t value = 1000 + deviation * noise(seed);
            enum movement movement = i > 0 ? movement_of(value) : MOVEMENT_NONE;
            false_alerts += movement == MOVEMENT_STEP || movement == MOVEMENT_CREEP;
            add(value, 1);
        }
        CU_ASSERT(movement_of(1060 + 8 * deviation) == MOVEMENT_STEP);
    }
    CU_ASSERT(false_alerts < 40 * 50 / 100);
}

static void a_drift_under_noise_is_creep(void)
{
    unsigned short seed[3] = {4, 5, 6};
    begin_series("Noisy = yes");
    for (size_t i = 0; i < 60; i++)
        add(1000 + 3 * (amount_t)i + 20 * noise(seed), 1);
    CU_ASSERT(movement_of(1180) == MOVEMENT_CREEP);
    CU_ASSERT(movement_of(1000) != MOVEMENT_CREEP);
}

static void a_lucky_first_time_does_not_condemn_the_rest(void)
{
    begin_series("Noisy = yes");
    add(600, 1);
    for (size_t i = 0; i < 10; i++)
        add(i % 2 ? 900 : 1100, 1);
    CU_ASSERT(movement_of(1000) == MOVEMENT_NONE);
}

SUITE(TEST(all_spellings_mean_the_same), TEST(errors_name_the_line_and_the_cause),
      TEST(a_rule_has_its_whole_name_and_its_line), TEST(the_last_matching_rule_holds_for_each_key),
      TEST(times_are_noisy_and_counts_are_not), TEST(a_regression_never_becomes_the_baseline),
      TEST(growth_from_nothing_needs_only_to_pass_the_floor),
      TEST(creep_is_measured_from_the_lowest_value),
      TEST(a_gap_may_hide_small_steps_but_no_large_one), TEST(noise_seldom_alerts_and_a_step_does),
      TEST(a_drift_under_noise_is_creep), TEST(a_lucky_first_time_does_not_condemn_the_rest));
