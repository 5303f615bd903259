#include "jvm/heap/plan.h"
#include "jvm/options/options.h"

#define X(flag, name, description) extern const Plan name##_plan;
COLLECTOR_FLAGS(X)
#undef X

const Plan *const plans[] = {
#define X(flag, name, description) [COLLECTOR_##name] = &name##_plan,
    COLLECTOR_FLAGS(X)
#undef X
};
