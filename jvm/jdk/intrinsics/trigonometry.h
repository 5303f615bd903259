// Sine, cosine and tangent that are nearly always correctly rounded, as HotSpot's are. The C libraries of the
// two ports are less exact, and differ from each other.
#pragma once

double trigonometry_sin(double x);
double trigonometry_cos(double x);
double trigonometry_tan(double x);
