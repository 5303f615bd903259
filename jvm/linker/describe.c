#include "jvm/linker/describe.h"

#include "jvm/linker/module.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(1) static Name phrase(const char *format, ...) {
    Name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof(name.text), format, arguments);
    va_end(arguments);
    return name;
}

static Name describe_string(Ref string) {
    Name name;
    StringView view = string_view(string);
    const uint32_t longest = (sizeof(name.text) - 1) / 3; // a character takes up to three bytes
    string_view_to_modified_utf8(string_view_part(view, 0, MIN(view.length, longest)), name.text);
    return name;
}

static Name describe_class_loader(Ref class_loader) {
    if (!class_loader)
        return phrase("'bootstrap'");
    Ref string = GET_REF(class_loader, ClassLoader, nameAndId);
    return string ? describe_string(string) : names_class(ref_class(class_loader));
}

Name describe_loader(const Loader *loader) {
    return describe_class_loader(*loader->object);
}

const char *describe_kind(const Class *class) {
    if (class_is_interface(class))
        return "interface";
    return class->access & JVM_ACC_ABSTRACT ? "abstract class" : "class";
}

const char *describe_restriction(unsigned access) {
    if (access & JVM_ACC_PRIVATE)
        return "private ";
    return access & JVM_ACC_PROTECTED ? "protected " : "";
}

static bool starts_with(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

// The JDK's own modules go without their version.
static Name describe_module_and_loader(const Class *class) {
    const Module *module = class_module(class);
    if (!module->name)
        return phrase("unnamed module of loader %s", describe_loader(class->loader).text);
    bool is_jdk = starts_with(module->location, "jrt:/java.") ||
                  (module->loader->is_trusted && starts_with(module->location, "jrt:/jdk."));
    const char *version = is_jdk ? NULL : module->version;
    return phrase("module %s%s%s of loader %s", module->name->text, version ? "@" : "", version ?: "",
                  describe_loader(class->loader).text);
}

Name describe_place(const Class *class) {
    return phrase("%s is in %s", names_class(class).text, describe_module_and_loader(class).text);
}

Name describe_place_and_parent(const Class *class) {
    if (class->loader->host->is_permanent)
        return describe_place(class);
    return phrase("%s, parent loader %s", describe_place(class).text,
                  describe_class_loader(GET_REF(class_loader_object(class), ClassLoader, parent)).text);
}

Name describe_places(const Class *first, const Class *second) {
    if (class_module(first) != class_module(second))
        return phrase("%s; %s", describe_place(first).text, describe_place(second).text);
    return phrase("%s and %s are in %s", names_class(first).text, names_class(second).text,
                  describe_module_and_loader(first).text);
}

static const char *abstract_prefix(const Method *method) {
    return method->access & JVM_ACC_ABSTRACT ? "abstract " : "";
}

Name describe_abstract_call(const Class *receiver_class, const Method *resolved, const Method *selected) {
    Name start = receiver_class
                     ? phrase("Receiver class %s does not define or inherit an implementation of the",
                              names_class(receiver_class).text)
                     : phrase("Missing implementation of");
    Name end =
        selected && selected != resolved
            ? phrase(" Selected method is '%s%s'.", abstract_prefix(selected), names_method(selected).text)
            : (Name){0};
    return phrase("%s resolved method '%s%s' of %s %s.%s", start.text, abstract_prefix(resolved),
                  names_signature(NULL, resolved->name, resolved->descriptor).text,
                  describe_kind(resolved->holder), names_class(resolved->holder).text, end.text);
}

Name describe_conflict(const Method *first, const Method *second) {
    return phrase("Conflicting default methods: %s.%s %s.%s", first->holder->name->text, first->name->text,
                  second->holder->name->text, second->name->text);
}

static Name describe_module(JavaThread *thread, const Module *module) {
    if (module->name)
        return phrase("module %s", module->name->text);
    return phrase("unnamed module @0x%x",
                  *module->object ? object_identity_hash(thread, *module->object) : 0);
}

Name describe_module_barrier(JavaThread *thread, const Class *accessor, const Class *class) {
    Name from = describe_module(thread, class_module(accessor));
    Name to = describe_module(thread, class_module(class));
    Name reason = module_reads(class_module(accessor), class_module(class))
                      ? phrase("%s does not export %s to %s", to.text,
                               names_dotted(class->package->name->text).text, from.text)
                      : phrase("%s does not read %s", from.text, to.text);
    return phrase("class %s (in %s) cannot access class %s (in %s) because %s", names_class(accessor).text,
                  from.text, names_class(class).text, to.text, reason.text);
}

static Name describe_throwable(Ref throwable) {
    Ref message = GET_REF(throwable, Throwable, detailMessage);
    Name name = names_class(ref_class(throwable));
    return message ? phrase("%s: %s", name.text, describe_string(message).text) : name;
}

Name describe_missing_host(const Class *class, const Symbol *host_name, Ref exception) {
    return phrase("Nest host resolution of %s with host %s failed: %s", names_class(class).text,
                  host_name->text, describe_throwable(exception).text);
}

Name describe_wrong_host(const Class *class, const Class *host, const char *fault) {
    return phrase("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                  names_class(class).text, describe_loader(class->loader).text, names_class(host).text,
                  describe_loader(host->loader).text, fault);
}

Name describe_nest_errors(const Class *accessor, const Class *holder, unsigned access) {
    const char *first = accessor->nest_host_error;
    const char *second = holder->nest_host_error;
    if (!(access & JVM_ACC_PRIVATE) || (!first && !second))
        return (Name){0};
    return phrase(", (%s%s%s)", first ?: "", first && second ? ", " : "", second ?: "");
}
