// HotSpot's phrases for where a class comes from, which end its linkage errors and ClassCastException.
// Nothing here collects.
#pragma once

#include "jvm/classfile/names.h"

// 'bootstrap', 'app' or com.example.Loader @1b6d3586
Name describe_loader(const Loader *loader);
// class, abstract class or interface
const char *describe_kind(const Class *class);
// "private ", "protected " or nothing, from access flags
const char *describe_restriction(unsigned access);
// Main is in unnamed module of loader 'app'
Name describe_place(const Class *class);
// The same, followed by: , parent loader 'platform'
Name describe_place_and_parent(const Class *class);
// "A and B are in ..." if they share a module, and otherwise "A is in ...; B is in ..."
Name describe_places(const Class *first, const Class *second);
// Receiver class C does not define or inherit an implementation of the resolved method...
Name describe_abstract_call(const Class *receiver_class, const Method *resolved, const Method *selected);
// Conflicting default methods: I.m J.m
Name describe_conflict(const Method *first, const Method *second);
// Why modules keep `accessor` from the public `class`.
Name describe_module_barrier(JavaThread *thread, const Class *accessor, const Class *class);

// Why a class is not in the nest that it claims.
Name describe_missing_host(const Class *class, const Symbol *host_name, Ref exception);
Name describe_wrong_host(const Class *class, const Class *host, const char *fault);
// What those two have said of either class, to end the message about a member with these flags. Often empty.
Name describe_nest_errors(const Class *accessor, const Class *holder, unsigned access);
