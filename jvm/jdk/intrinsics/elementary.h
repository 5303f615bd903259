// Math's elementary functions, which the interpreter and compiled code both call, so that they agree. Math
// asks only for results within one unit in the last place. StrictMath remains the JDK's fdlibm.
#pragma once

#define ELEMENTARY_FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(log) X(log10)

#define X(name) double elementary_##name(double x);
ELEMENTARY_FUNCTIONS(X)
#undef X
double elementary_pow(double base, double exponent);
