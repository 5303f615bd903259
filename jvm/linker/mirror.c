#include "jvm/linker/mirror.h"

#include "jvm/heap/allocate.h"
#include "jvm/linker/layout.h"
#include "jvm/linker/module.h"

bool mirror_create(JavaThread *thread, Class *class, Handle protection_domain, Handle class_data) {
    layout_static_fields(class, LOADED_CLASS(Class)->instance_size);
    Ref mirror = allocate_mirror(thread, class->mirror_size, class->static_reference_count);
    if (!mirror || !(class->mirror = loader_add_root(thread, class->loader, mirror)))
        return false;
    KNOWN_FIELD(uint32_t, mirror, Class, record) = (uintptr_t) class;
    SET_REF(mirror, Class, classLoader, class_loader_object(class));
    if (class->component)
        SET_REF(mirror, Class, componentType, class_mirror(class->component));
    if (protection_domain)
        SET_REF(mirror, Class, protection_domain, *protection_domain);
    if (class_data)
        SET_REF(mirror, Class, classData, *class_data);
    return true;
}

void mirror_set_module(const Class *class) {
    if (class->mirror)
        SET_REF(class_mirror(class), Class, module, *class_module(class)->object);
}

void mirror_discard(const Class *class) {
    if (!class->mirror)
        return;
    // The garbage may still be walked, after the record has been freed.
    KNOWN_FIELD(uint32_t, class_mirror(class), Class, record) = 0;
    root_remove(&class->loader->roots, class->mirror);
}
