// Powers and logarithms: the C library's, where those are what Java specifies.
#include "jvm/jdk/intrinsics/elementary.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

double elementary_exp(double x) {
    return exp(x);
}

double elementary_log(double x) {
    return log(x);
}

double elementary_pow(double base, double exponent) {
    if (exponent == 2)
        return base * base;
    if (exponent == 0.5 && base > 0)
        return sqrt(base);
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent); // C would say 1
}

// Returns a number between the roots of 1/2 and 2, which times two to the `*exponent` is the normal number
// `x`.
static double split(double x, int64_t *exponent) {
    const int64_t root_of_half = 0x3fe6a09e667f3bcd;
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    *exponent = (bits - root_of_half) >> (DBL_MANT_DIG - 1);
    bits -= *exponent * (INT64_C(1) << (DBL_MANT_DIG - 1));
    memcpy(&x, &bits, sizeof x);
    return x;
}

// glibc's can be two units out. With s = (m - 1) / (m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...), of which only
// the first term needs more than a double.
double elementary_log10(double x) {
    if (!(x >= DBL_MIN && x <= DBL_MAX))
        return (double)log10l(x);
    const long double log10_of_2 = 0.301029995663981195213738894724493027L,
                      twice_log10_of_e = 0.868588963806503655302257837833210165L;
    int64_t exponent;
    long double m = split(x, &exponent), s = (m - 1) / (m + 1);
    double z = (double)s * (double)s, z2 = z * z, z4 = z2 * z2;
    double rest = z * ((1.0 / 3 + z * (1.0 / 5)) + z2 * (1.0 / 7 + z * (1.0 / 9)) +
                       z4 * ((1.0 / 11 + z * (1.0 / 13)) + z2 * (1.0 / 15 + z * (1.0 / 17)) +
                             z4 * (1.0 / 19 + z * (1.0 / 21) + z2 * (1.0 / 23))));
    return (double)((long double)exponent * log10_of_2 + (s + s * rest) * twice_log10_of_e);
}
