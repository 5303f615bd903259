#include "jvm/jdk/intrinsics/intrinsics.h"

#include "jvm/runtime/features.h"
#include "jvm/runtime/vectors_avx2.h"

void intrinsics_register_as_leaves(const char *class_name, const Builtin *intrinsics) {
    intrinsics_register(class_name, intrinsics);
    leaves_register(class_name, intrinsics);
}

void intrinsics_start(void) {
    vectors_start();
    if (processor_features().aes)
        aes_instruction_intrinsics_start();
    else
        aes_table_intrinsics_start();
    array_intrinsics_start();
    if (processor_features().sse4_1 && !processor_features().is_emulated) // TCG runs the bytecode as quickly
        base64_intrinsics_start();
    big_integer_intrinsics_start();
    checksum_intrinsics_start();
    digest_intrinsics_start();
    ghash_intrinsics_start();
    number_intrinsics_start();
    sorting_intrinsics_start();
    string_building_intrinsics_start();
    string_intrinsics_start();
}
