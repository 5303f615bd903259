#include "tools/sweep/statistics.h"

#include <math.h>

// Welford's method.
void statistic_add(Statistic *statistic, double value) {
    double deviation = value - statistic->mean;
    statistic->mean += deviation / ++statistic->count;
    statistic->squared_deviations += deviation * (value - statistic->mean);
}

double statistic_mean(const Statistic *statistic) {
    return statistic->count > 0 ? statistic->mean : NAN;
}

// The probability that |t| < sqrt(freedom) * tan(angle), which for whole degrees of freedom is a finite
// series.
static double central_probability(double angle, unsigned freedom) {
    unsigned parity = freedom % 2;
    double cosine = cos(angle), term = parity ? cosine : 1, sum = 0;
    for (unsigned power = parity; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return parity ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double critical_value(unsigned freedom) {
    double low = 0, high = M_PI_2;
    while (high - low > 1e-14) {
        double middle = (low + high) / 2;
        if (central_probability(middle, freedom) < 0.95)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(low);
}

double statistic_margin(const Statistic *statistic) {
    if (statistic->count < 2)
        return NAN;
    unsigned freedom = statistic->count - 1;
    return critical_value(freedom) * sqrt(statistic->squared_deviations / freedom / statistic->count);
}
