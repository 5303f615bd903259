// Linking invokedynamic and signature-polymorphic calls. The JDK does the work: it answers with a static
// *adapter* method to call instead, and an *appendix* to pass as that method's last argument. The commonest
// invokedynamics get theirs from spin.h.
#pragma once

#include "jvm/linker/resolve.h"

// These are as resolve_call.
bool call_site_link_dynamic(JavaThread *thread, Method *caller, uint32_t bci, unsigned index,
                            ResolvedCall *call);
bool call_site_link_polymorphic(JavaThread *thread, Class *holder, unsigned index, Method *declaration,
                                ResolvedCall *call);

// Which of the interpreter's own calls a signature-polymorphic method is, or CALL_ADAPTER.
CallKind call_site_kind(const Method *declaration);
