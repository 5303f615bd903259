#include "jvm/jdk/intrinsics/intrinsics.h"

#include "jvm/runtime/vectors_avx2.h"

void intrinsics_start(void) {
    vectors_start();
    array_intrinsics_start();
    big_integer_intrinsics_start();
    checksum_intrinsics_start();
    cipher_intrinsics_start();
    digest_intrinsics_start();
    number_intrinsics_start();
    sorting_intrinsics_start();
    string_building_intrinsics_start();
    string_intrinsics_start();
}
