// The mean of some measurements, and how far it can be trusted.
#pragma once

// Starts as zeroes.
typedef struct {
    unsigned count;
    double mean, squared_deviations;
} Statistic;

void statistic_add(Statistic *statistic, double value);
// NAN without a measurement.
double statistic_mean(const Statistic *statistic);
// Half the width of the mean's 95% confidence interval, by Student's t. NAN with fewer than two measurements.
double statistic_margin(const Statistic *statistic);
