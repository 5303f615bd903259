// An angle is cut into a multiple of pi/64, whose sine and cosine are in a table, and a small rest, for which
// short Taylor series do. The leading terms are multiplied and added without rounding.
#include "jvm/jdk/intrinsics/elementary.h"

#include "kernel/base.h"

#include <math.h>

enum { QUARTER_TURN = 32, HALF_TURN = 2 * QUARTER_TURN, TURN = 4 * QUARTER_TURN }; // in steps

// pi/64 in three parts. The first two have so few bits that their products with a count of steps are exact.
static const double step_parts[] = {0x1.921fb544p-5, 0x1.0b4611a6p-39, 0x1.3198a2e037073p-74};

// Their sum is the number.
typedef struct {
    double high, low;
} Pair;

typedef struct {
    int64_t steps;
    Pair rest;                              // `high` has a float's 24 bits, as in the table
    double sine_less_rest, cosine_less_one; // of the rest
} Angle;

// Threads that race here store the same values.
static const Pair *sine_table(void) {
    static Pair sines[TURN];
    static bool is_filled;
    if (LIKELY(__atomic_load_n(&is_filled, __ATOMIC_ACQUIRE)))
        return sines;
    for (int i = 0; i < HALF_TURN; i++) {
        long double sine =
            sinl(MIN(i, HALF_TURN - i) * ((long double)step_parts[0] + step_parts[1] + step_parts[2]));
        double high = (float)sine, low = (double)(sine - high);
        sines[i] = (Pair){high, low};
        sines[HALF_TURN + i] = (Pair){-high, -low};
    }
    __atomic_store_n(&is_filled, true, __ATOMIC_RELEASE);
    return sines;
}

// Exact if `larger` is zero, or is not less in magnitude, or if the sum needs no rounding.
static inline Pair exact_sum(double larger, double smaller) {
    double high = larger + smaller;
    return (Pair){high, (larger - high) + smaller};
}

// False for an angle that is large or all but a multiple of pi/2, and so needs more digits of pi.
static inline bool reduce(double x, Angle *angle) {
    if (!(fabs(x) < 0x1p15))
        return false;
    angle->steps = (int64_t)(x * (HALF_TURN / M_PI) + copysign(0.5, x));
    double steps = (double)angle->steps;
    Pair rest = exact_sum(x - steps * step_parts[0], -steps * step_parts[1]);
    double r = rest.high, square = r * r;
    angle->rest.high = (float)r;
    angle->rest.low = (r - angle->rest.high) + (rest.low - steps * step_parts[2]);
    angle->sine_less_rest =
        r * square * (-1.0 / 6 + square * (1.0 / 120 + square * (-1.0 / 5040 + square * (1.0 / 362880))));
    angle->cosine_less_one =
        square * (-1.0 / 2 + square * (1.0 / 24 + square * (-1.0 / 720 + square * (1.0 / 40320))));
    return fabs(r) > 0x1p-25 || angle->steps % QUARTER_TURN != 0;
}

// sin(a + r) = sin a + r cos a + sin a (cos r - 1) + cos a (sin r - r)
static inline Pair sine_of(const Angle *angle, int64_t more_steps) {
    const Pair *sines = sine_table();
    Pair sine = sines[(angle->steps + more_steps) & (TURN - 1)];
    Pair cosine = sines[(angle->steps + more_steps + QUARTER_TURN) & (TURN - 1)];
    Pair sum = exact_sum(sine.high, cosine.high * angle->rest.high);
    sum.low += sine.low + cosine.low * angle->rest.high + (sine.high + sine.low) * angle->cosine_less_one +
               (cosine.high + cosine.low) * (angle->rest.low + angle->sine_less_rest);
    return exact_sum(sum.high, sum.low);
}

double elementary_sin(double x) {
    Angle angle;
    return reduce(x, &angle) ? sine_of(&angle, 0).high : sin(x);
}

double elementary_cos(double x) {
    Angle angle;
    return reduce(x, &angle) ? sine_of(&angle, QUARTER_TURN).high : cos(x);
}

// A quotient of 24 bits leaves an exact remainder, which gives the other bits.
double elementary_tan(double x) {
    Angle angle;
    if (!reduce(x, &angle))
        return tan(x);
    Pair sine = sine_of(&angle, 0), cosine = sine_of(&angle, QUARTER_TURN);
    double quotient = (float)(sine.high / cosine.high), divisor = (float)cosine.high;
    double remainder =
        (sine.high - quotient * divisor) + (sine.low - quotient * ((cosine.high - divisor) + cosine.low));
    return quotient + remainder / cosine.high;
}
