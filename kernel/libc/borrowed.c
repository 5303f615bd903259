// The pure functions that need no help from us: strings, sorting, mathematics and zlib.
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <zlib.h>

#include "kernel/libc/exports.h"

#define WITH_FLOAT(name) BORROW(name), BORROW(name##f)

// The headers of glibc before 2.26 made these of the usual macros, and most vendors build their JDKs on
// those.
static int libc___isnan(double number) {
    return isnan(number);
}

static int libc___isnanf(float number) {
    return isnan(number);
}

static int libc___isinf(double number) {
    return __builtin_isinf_sign(number);
}

static int libc___isinff(float number) {
    return __builtin_isinf_sign(number);
}

static int libc___finite(double number) {
    return isfinite(number);
}

static int libc___fpclassify(double number) {
    return fpclassify(number);
}

static int libc___fpclassifyf(float number) {
    return fpclassify(number);
}

const Export borrowed_exports[] = {
    EXPORT(__isnan),
    EXPORT(__isnanf),
    EXPORT(__isinf),
    EXPORT(__isinff),
    EXPORT(__finite),
    EXPORT(__fpclassify),
    EXPORT(__fpclassifyf),
    BORROW_AS(__strdup, strdup),
    BORROW_AS(__strndup, strndup),
    BORROW_AS(__strtok_r, strtok_r),
    BORROW_AS(__strsep_g, strsep),
    BORROW(memchr),
    BORROW(memcmp),
    BORROW(memcpy),
    BORROW(memmem),
    BORROW(memmove),
    BORROW(mempcpy),
    BORROW(memrchr),
    BORROW(memset),
    BORROW(bcmp),
    BORROW(bzero),
    BORROW(stpcpy),
    BORROW(stpncpy),
    BORROW(strcasecmp),
    BORROW(strcasestr),
    BORROW(strcat),
    BORROW(strchr),
    BORROW(strchrnul),
    BORROW(strcmp),
    BORROW(strcpy),
    BORROW(strcspn),
    BORROW(strdup),
    BORROW(strlen),
    BORROW(strncasecmp),
    BORROW(strncat),
    BORROW(strncmp),
    BORROW(strncpy),
    BORROW(strndup),
    BORROW(strnlen),
    BORROW(strpbrk),
    BORROW(strrchr),
    BORROW(strsep),
    BORROW(strspn),
    BORROW(strstr),
    BORROW(strtok),
    BORROW(strtok_r),
    BORROW(wcslen),
    BORROW(wcscmp),
    BORROW(wcsncmp),
    BORROW(wcscpy),
    BORROW(wcschr),
    BORROW(wmemchr),
    BORROW(wmemcmp),
    BORROW(wmemcpy),
    BORROW(wmemmove),
    BORROW(wmemset),
    BORROW(abs),
    BORROW(labs),
    BORROW(llabs),
    BORROW(div),
    BORROW(ldiv),
    BORROW(lldiv),
    BORROW(atoi),
    BORROW(atol),
    BORROW(atoll),
    BORROW(atof),
    BORROW(bsearch),
    BORROW(qsort),
    BORROW(qsort_r),
    BORROW(rand_r),
    WITH_FLOAT(acos),
    WITH_FLOAT(acosh),
    WITH_FLOAT(asin),
    WITH_FLOAT(asinh),
    WITH_FLOAT(atan),
    WITH_FLOAT(atan2),
    WITH_FLOAT(atanh),
    WITH_FLOAT(cbrt),
    WITH_FLOAT(ceil),
    WITH_FLOAT(copysign),
    WITH_FLOAT(cos),
    WITH_FLOAT(cosh),
    WITH_FLOAT(erf),
    WITH_FLOAT(erfc),
    WITH_FLOAT(exp),
    WITH_FLOAT(exp10),
    WITH_FLOAT(exp2),
    WITH_FLOAT(expm1),
    WITH_FLOAT(fabs),
    WITH_FLOAT(fdim),
    WITH_FLOAT(floor),
    WITH_FLOAT(fma),
    WITH_FLOAT(fmax),
    WITH_FLOAT(fmin),
    WITH_FLOAT(fmod),
    WITH_FLOAT(frexp),
    WITH_FLOAT(hypot),
    WITH_FLOAT(ilogb),
    WITH_FLOAT(ldexp),
    WITH_FLOAT(lgamma),
    WITH_FLOAT(llrint),
    WITH_FLOAT(llround),
    WITH_FLOAT(log),
    WITH_FLOAT(log10),
    WITH_FLOAT(log1p),
    WITH_FLOAT(log2),
    WITH_FLOAT(logb),
    WITH_FLOAT(lrint),
    WITH_FLOAT(lround),
    WITH_FLOAT(modf),
    WITH_FLOAT(nan),
    WITH_FLOAT(nearbyint),
    WITH_FLOAT(nextafter),
    WITH_FLOAT(pow),
    WITH_FLOAT(remainder),
    WITH_FLOAT(remquo),
    WITH_FLOAT(rint),
    WITH_FLOAT(round),
    WITH_FLOAT(scalbn),
    WITH_FLOAT(sin),
    WITH_FLOAT(sincos),
    WITH_FLOAT(sinh),
    WITH_FLOAT(sqrt),
    WITH_FLOAT(tan),
    WITH_FLOAT(tanh),
    WITH_FLOAT(tgamma),
    WITH_FLOAT(trunc),
    BORROW(frexpl),
    BORROW(fegetround),
    BORROW(fesetround),
    BORROW(adler32),
    BORROW(compress),
    BORROW(compress2),
    BORROW(compressBound),
    BORROW(crc32),
    BORROW(deflate),
    BORROW(deflateBound),
    BORROW(deflateEnd),
    BORROW(deflateInit_),
    BORROW(deflateInit2_),
    BORROW(deflateParams),
    BORROW(deflateReset),
    BORROW(deflateSetDictionary),
    BORROW(deflateSetHeader),
    BORROW(inflate),
    BORROW(inflateEnd),
    BORROW(inflateInit_),
    BORROW(inflateInit2_),
    BORROW(inflateReset),
    BORROW(inflateReset2),
    BORROW(inflateSetDictionary),
    BORROW(inflateValidate),
    BORROW(uncompress),
    BORROW(zlibVersion),
    {0},
};
