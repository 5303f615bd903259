#include "kernel/x86_64/counters.h"
#include "tests/unit/test.h"

enum { SKYLAKE = 0x506E3, UNKNOWN_INTEL = 0xF06F0, ZEN_4 = 0xA10F11, BULLDOZER = 0x600F12 };
enum {
    VERSION_4_WITH_4_COUNTERS = 0x07300404,
    VERSION_1_WITH_2_COUNTERS = 0x07280201,
    CORE_COUNTERS = 1 << 23
};

static unsigned planned(CounterFeatures features) {
    CounterPlan plan = counters_plan(&features);
    unsigned bits = 0;
    for (unsigned i = 0; i < COUNT_OF(plan.events); i++)
        bits |= (unsigned)(plan.events[i] != 0) << i;
    return bits;
}

TEST(counters_on_intel_are_those_that_cpuid_offers) {
    CounterFeatures features = {.is_intel = true, .signature = SKYLAKE};
    CHECK_EQUAL(planned(features), 0);
    features.monitoring = VERSION_1_WITH_2_COUNTERS;
    CHECK_EQUAL(planned(features), 0x3);
    CHECK_EQUAL(counters_plan(&features).global_control, 0);
    features.monitoring = VERSION_4_WITH_4_COUNTERS;
    CHECK_EQUAL(planned(features), 0xF);
    features.missing_events = 1 << 4;
    CHECK_EQUAL(planned(features), 0xB);
    features.signature = UNKNOWN_INTEL;
    CHECK_EQUAL(planned(features), 0x3);
}

TEST(counters_on_amd_need_zen_and_its_core_counters) {
    CounterFeatures features = {.is_amd = true, .signature = ZEN_4};
    CHECK_EQUAL(planned(features), 0);
    features.extended_features = CORE_COUNTERS;
    CHECK_EQUAL(planned(features), 0xF);
    features.signature = BULLDOZER;
    CHECK_EQUAL(planned(features), 0);
}
