// The one table of JDK classes, fields and methods that the JVM knows by name. See well_known.h for its use.
// It is included several times, with different meanings for the rows, so it has no include guard.
//
// EARLY_CLASS(id, name)                  loaded by linker_start
// LAZY_CLASS(id, name)                   loaded on first use
// FIELD(class, name, descriptor)         instance or static, declared by that very class
// INJECTED(class, name, descriptor)      an instance field that the JVM adds
// METHOD(class, id, name, descriptor)    declared by that very class
//
// A class's members follow its row.

#define J_OBJECT "Ljava/lang/Object;"
#define J_STRING "Ljava/lang/String;"
#define J_CLASS "Ljava/lang/Class;"
#define J_THREAD "Ljava/lang/Thread;"
#define J_THREAD_GROUP "Ljava/lang/ThreadGroup;"
#define J_THROWABLE "Ljava/lang/Throwable;"
#define J_CLASS_LOADER "Ljava/lang/ClassLoader;"
#define J_MODULE "Ljava/lang/Module;"
#define J_REFERENCE "Ljava/lang/ref/Reference;"
#define J_MEMBER_NAME "Ljava/lang/invoke/MemberName;"
#define J_METHOD_HANDLE "Ljava/lang/invoke/MethodHandle;"
#define J_METHOD_TYPE "Ljava/lang/invoke/MethodType;"
#define J_PROTECTION_DOMAIN "Ljava/security/ProtectionDomain;"
#define J_ACCESS_CONTEXT "Ljava/security/AccessControlContext;"

EARLY_CLASS(Object, "java/lang/Object")
METHOD(Object, finalize, "finalize", "()V")

EARLY_CLASS(Class, "java/lang/Class")
FIELD(Class, name, J_STRING)
FIELD(Class, module, J_MODULE)
FIELD(Class, classLoader, J_CLASS_LOADER)
FIELD(Class, classData, J_OBJECT)
FIELD(Class, componentType, J_CLASS)
INJECTED(Class, record, "I")                 // the address of the Class
INJECTED(Class, size, "I")                   // bytes, statics included
INJECTED(Class, static_reference_count, "I") // they start at java.lang.Class's instance_size
INJECTED(Class, protection_domain, J_OBJECT)
INJECTED(Class, signers, J_OBJECT)
INJECTED(Class, trace_names, J_OBJECT)        // the strings that its StackTraceElements share
METHOD(Class, initializer, "<clinit>", "()V") // lends its name and descriptor to all others

EARLY_CLASS(Cloneable, "java/lang/Cloneable")
EARLY_CLASS(Serializable, "java/io/Serializable")

EARLY_CLASS(String, "java/lang/String")
FIELD(String, value, "[B")
FIELD(String, coder, "B")
FIELD(String, hash, "I")

EARLY_CLASS(System, "java/lang/System")
FIELD(System, security, "Ljava/lang/SecurityManager;")
FIELD(System, in, "Ljava/io/InputStream;")
FIELD(System, out, "Ljava/io/PrintStream;")
FIELD(System, err, "Ljava/io/PrintStream;")
METHOD(System, initPhase1, "initPhase1", "()V")
METHOD(System, initPhase2, "initPhase2", "(ZZ)I")
METHOD(System, initPhase3, "initPhase3", "()V")

EARLY_CLASS(Thread, "java/lang/Thread")
FIELD(Thread, name, J_STRING)
FIELD(Thread, priority, "I")
FIELD(Thread, daemon, "Z")
FIELD(Thread, interrupted, "Z")
FIELD(Thread, eetop, "J")
FIELD(Thread, group, J_THREAD_GROUP)
FIELD(Thread, contextClassLoader, J_CLASS_LOADER)
FIELD(Thread, inheritedAccessControlContext, J_ACCESS_CONTEXT)
FIELD(Thread, stackSize, "J")
FIELD(Thread, tid, "J")
FIELD(Thread, threadStatus, "I")
FIELD(Thread, parkBlocker, J_OBJECT)
METHOD(Thread, construct, "<init>", "(" J_THREAD_GROUP J_STRING ")V")
METHOD(Thread, construct_numbered, "<init>", "(" J_THREAD_GROUP "Ljava/lang/Runnable;)V")
METHOD(Thread, run, "run", "()V")
METHOD(Thread, exit, "exit", "()V")
METHOD(Thread, dispatchUncaughtException, "dispatchUncaughtException", "(" J_THROWABLE ")V")

EARLY_CLASS(ThreadGroup, "java/lang/ThreadGroup")
FIELD(ThreadGroup, parent, J_THREAD_GROUP)
FIELD(ThreadGroup, name, J_STRING)
METHOD(ThreadGroup, construct_system, "<init>", "()V")
METHOD(ThreadGroup, construct, "<init>", "(Ljava/lang/Void;" J_THREAD_GROUP J_STRING ")V")
METHOD(ThreadGroup, add, "add", "(" J_THREAD ")V")

EARLY_CLASS(Throwable, "java/lang/Throwable")
FIELD(Throwable, backtrace, J_OBJECT)
FIELD(Throwable, detailMessage, J_STRING)
FIELD(Throwable, cause, J_THROWABLE)
FIELD(Throwable, stackTrace, "[Ljava/lang/StackTraceElement;")
FIELD(Throwable, depth, "I")
METHOD(Throwable, getStackTrace, "getStackTrace", "()[Ljava/lang/StackTraceElement;")
METHOD(Throwable, printStackTrace, "printStackTrace", "()V")
METHOD(Throwable, fillInStackTrace, "fillInStackTrace", "()" J_THROWABLE)

LAZY_CLASS(ExceptionInInitializerError, "java/lang/ExceptionInInitializerError")
METHOD(ExceptionInInitializerError, construct, "<init>", "(" J_THROWABLE ")V")

LAZY_CLASS(StackTraceElement, "java/lang/StackTraceElement")
FIELD(StackTraceElement, declaringClassObject, J_CLASS)
FIELD(StackTraceElement, classLoaderName, J_STRING)
FIELD(StackTraceElement, moduleName, J_STRING)
FIELD(StackTraceElement, moduleVersion, J_STRING)
FIELD(StackTraceElement, declaringClass, J_STRING)
FIELD(StackTraceElement, methodName, J_STRING)
FIELD(StackTraceElement, fileName, J_STRING)
FIELD(StackTraceElement, lineNumber, "I")

EARLY_CLASS(ClassLoader, "java/lang/ClassLoader")
FIELD(ClassLoader, parent, J_CLASS_LOADER)
FIELD(ClassLoader, name, J_STRING)
FIELD(ClassLoader, nameAndId, J_STRING)
FIELD(ClassLoader, unnamedModule, J_MODULE)
FIELD(ClassLoader, parallelLockMap, "Ljava/util/concurrent/ConcurrentHashMap;")
INJECTED(ClassLoader, record, "J") // the Loader, or NULL until one is needed
METHOD(ClassLoader, loadClass, "loadClass", "(" J_STRING ")" J_CLASS)
METHOD(ClassLoader, checkPackageAccess, "checkPackageAccess",
       "(" J_CLASS "Ljava/security/ProtectionDomain;)V")
METHOD(ClassLoader, findNative, "findNative", "(" J_CLASS_LOADER J_STRING ")J")
METHOD(ClassLoader, getSystemClassLoader, "getSystemClassLoader", "()" J_CLASS_LOADER)

LAZY_CLASS(PlatformClassLoader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader")
LAZY_CLASS(AppClassLoader, "jdk/internal/loader/ClassLoaders$AppClassLoader")
LAZY_CLASS(DelegatingClassLoader, "jdk/internal/reflect/DelegatingClassLoader")
LAZY_CLASS(MagicAccessorImpl, "jdk/internal/reflect/MagicAccessorImpl")

EARLY_CLASS(Module, "java/lang/Module")
FIELD(Module, name, J_STRING)
FIELD(Module, loader, J_CLASS_LOADER)
INJECTED(Module, record, "J") // the Module

EARLY_CLASS(Reference, "java/lang/ref/Reference")
FIELD(Reference, referent, J_OBJECT)
FIELD(Reference, queue, "Ljava/lang/ref/ReferenceQueue;")
FIELD(Reference, next, J_REFERENCE)
FIELD(Reference, discovered, J_REFERENCE)

EARLY_CLASS(SoftReference, "java/lang/ref/SoftReference")
FIELD(SoftReference, timestamp, "J")
FIELD(SoftReference, clock, "J")

LAZY_CLASS(WeakReference, "java/lang/ref/WeakReference")
LAZY_CLASS(FinalReference, "java/lang/ref/FinalReference")
LAZY_CLASS(PhantomReference, "java/lang/ref/PhantomReference")

LAZY_CLASS(Finalizer, "java/lang/ref/Finalizer")
METHOD(Finalizer, register, "register", "(" J_OBJECT ")V")

LAZY_CLASS(OutOfMemoryError, "java/lang/OutOfMemoryError")
LAZY_CLASS(StackOverflowError, "java/lang/StackOverflowError")

LAZY_CLASS(LauncherHelper, "sun/launcher/LauncherHelper")
METHOD(LauncherHelper, checkAndLoadMain, "checkAndLoadMain", "(ZI" J_STRING ")" J_CLASS)
METHOD(LauncherHelper, showSettings, "showSettings", "(Z" J_STRING "JJJ)V")
METHOD(LauncherHelper, listModules, "listModules", "()V")
METHOD(LauncherHelper, describeModule, "describeModule", "(" J_STRING ")V")

LAZY_CLASS(VersionProps, "java/lang/VersionProps")
METHOD(VersionProps, print, "print", "(Z)V")
METHOD(VersionProps, println, "println", "(Z)V")

LAZY_CLASS(Shutdown, "java/lang/Shutdown")
METHOD(Shutdown, shutdown, "shutdown", "()V")

LAZY_CLASS(Boolean, "java/lang/Boolean")
FIELD(Boolean, value, "Z")
LAZY_CLASS(Character, "java/lang/Character")
FIELD(Character, value, "C")
LAZY_CLASS(Float, "java/lang/Float")
FIELD(Float, value, "F")
LAZY_CLASS(Double, "java/lang/Double")
FIELD(Double, value, "D")
LAZY_CLASS(Byte, "java/lang/Byte")
FIELD(Byte, value, "B")
LAZY_CLASS(Short, "java/lang/Short")
FIELD(Short, value, "S")
LAZY_CLASS(Integer, "java/lang/Integer")
FIELD(Integer, value, "I")
LAZY_CLASS(Long, "java/lang/Long")
FIELD(Long, value, "J")
LAZY_CLASS(IntegerCache, "java/lang/Integer$IntegerCache")
FIELD(IntegerCache, cache, "[Ljava/lang/Integer;")
LAZY_CLASS(LongCache, "java/lang/Long$LongCache")
FIELD(LongCache, cache, "[Ljava/lang/Long;")

LAZY_CLASS(Record, "java/lang/Record")

LAZY_CLASS(NativeLibraries, "jdk/internal/loader/NativeLibraries")
METHOD(NativeLibraries, getFromClass, "getFromClass", "()" J_CLASS)

LAZY_CLASS(Buffer, "java/nio/Buffer")
FIELD(Buffer, address, "J")
FIELD(Buffer, capacity, "I")

LAZY_CLASS(DirectBuffer, "sun/nio/ch/DirectBuffer")

LAZY_CLASS(DirectByteBuffer, "java/nio/DirectByteBuffer")
METHOD(DirectByteBuffer, construct, "<init>", "(JI)V")

LAZY_CLASS(UnsafeConstants, "jdk/internal/misc/UnsafeConstants")
FIELD(UnsafeConstants, ADDRESS_SIZE0, "I")
FIELD(UnsafeConstants, PAGE_SIZE, "I")
FIELD(UnsafeConstants, UNALIGNED_ACCESS, "Z")

LAZY_CLASS(AssertionStatusDirectives, "java/lang/AssertionStatusDirectives")
FIELD(AssertionStatusDirectives, classes, "[" J_STRING)
FIELD(AssertionStatusDirectives, classEnabled, "[Z")
FIELD(AssertionStatusDirectives, packages, "[" J_STRING)
FIELD(AssertionStatusDirectives, packageEnabled, "[Z")
FIELD(AssertionStatusDirectives, deflt, "Z")

LAZY_CLASS(AbstractStringBuilder, "java/lang/AbstractStringBuilder")
FIELD(AbstractStringBuilder, value, "[B")
FIELD(AbstractStringBuilder, coder, "B")
FIELD(AbstractStringBuilder, count, "I")

LAZY_CLASS(Locale, "java/util/Locale")
FIELD(Locale, baseLocale, "Lsun/util/locale/BaseLocale;")
LAZY_CLASS(BaseLocale, "sun/util/locale/BaseLocale")
FIELD(BaseLocale, language, J_STRING)

LAZY_CLASS(BigInteger, "java/math/BigInteger")
FIELD(BigInteger, signum, "I")
FIELD(BigInteger, mag, "[I")

LAZY_CLASS(MD5, "sun/security/provider/MD5")
FIELD(MD5, state, "[I")
LAZY_CLASS(SHA, "sun/security/provider/SHA")
FIELD(SHA, state, "[I")
LAZY_CLASS(SHA2, "sun/security/provider/SHA2")
FIELD(SHA2, state, "[I")
FIELD(SHA2, ROUND_CONSTS, "[I")
LAZY_CLASS(SHA5, "sun/security/provider/SHA5")
FIELD(SHA5, state, "[J")
FIELD(SHA5, ROUND_CONSTS, "[J")

LAZY_CLASS(AESCrypt, "com/sun/crypto/provider/AESCrypt")
FIELD(AESCrypt, K, "[I")
FIELD(AESCrypt, S, "[B")
FIELD(AESCrypt, Si, "[B")
FIELD(AESCrypt, T1, "[I")
FIELD(AESCrypt, T5, "[I")
LAZY_CLASS(FeedbackCipher, "com/sun/crypto/provider/FeedbackCipher")
FIELD(FeedbackCipher, embeddedCipher, "Lcom/sun/crypto/provider/SymmetricCipher;")
LAZY_CLASS(CipherBlockChaining, "com/sun/crypto/provider/CipherBlockChaining")
FIELD(CipherBlockChaining, r, "[B")
LAZY_CLASS(CounterMode, "com/sun/crypto/provider/CounterMode")
FIELD(CounterMode, counter, "[B")
FIELD(CounterMode, encryptedCounter, "[B")
FIELD(CounterMode, used, "I")

LAZY_CLASS(AbstractOwnableSynchronizer, "java/util/concurrent/locks/AbstractOwnableSynchronizer")
FIELD(AbstractOwnableSynchronizer, exclusiveOwnerThread, J_THREAD)

LAZY_CLASS(ThreadInfo, "java/lang/management/ThreadInfo")
METHOD(ThreadInfo, construct, "<init>",
       "(" J_THREAD "I" J_OBJECT J_THREAD "JJJJ[Ljava/lang/StackTraceElement;[" J_OBJECT "[I[" J_OBJECT ")V")

#define J_MEMORY_USAGE "Ljava/lang/management/MemoryUsage;"
LAZY_CLASS(MemoryUsage, "java/lang/management/MemoryUsage")
METHOD(MemoryUsage, construct, "<init>", "(JJJJ)V")
LAZY_CLASS(MemoryPoolMXBean, "java/lang/management/MemoryPoolMXBean")
LAZY_CLASS(MemoryManagerMXBean, "java/lang/management/MemoryManagerMXBean")
LAZY_CLASS(MemoryPoolImpl, "sun/management/MemoryPoolImpl")
METHOD(MemoryPoolImpl, construct, "<init>", "(" J_STRING "ZJJ)V")
LAZY_CLASS(MemoryManagerImpl, "sun/management/MemoryManagerImpl")
METHOD(MemoryManagerImpl, construct, "<init>", "(" J_STRING ")V")
LAZY_CLASS(GarbageCollectorImpl, "sun/management/GarbageCollectorImpl")
METHOD(GarbageCollectorImpl, construct, "<init>", "(" J_STRING ")V")
LAZY_CLASS(Sensor, "sun/management/Sensor")
METHOD(Sensor, trigger, "trigger", "(I" J_MEMORY_USAGE ")V")
METHOD(Sensor, clear, "clear", "()V")

#define J_GC_INFO_BUILDER "Lcom/sun/management/internal/GcInfoBuilder;"
LAZY_CLASS(GarbageCollectorExtImpl, "com/sun/management/internal/GarbageCollectorExtImpl")
METHOD(GarbageCollectorExtImpl, construct, "<init>", "(" J_STRING ")V")
METHOD(GarbageCollectorExtImpl, getGcInfoBuilder, "getGcInfoBuilder", "()" J_GC_INFO_BUILDER)
METHOD(GarbageCollectorExtImpl, createGCNotification, "createGCNotification",
       "(J" J_STRING J_STRING J_STRING "Lcom/sun/management/GcInfo;)V")
LAZY_CLASS(GcInfo, "com/sun/management/GcInfo")
METHOD(GcInfo, construct, "<init>",
       "(" J_GC_INFO_BUILDER "JJJ[" J_MEMORY_USAGE "[" J_MEMORY_USAGE "[" J_OBJECT ")V")

LAZY_CLASS(AccessibleObject, "java/lang/reflect/AccessibleObject")
FIELD(AccessibleObject, override, "Z")

// `slot` is the index in the holder's `fields` or `methods`.
LAZY_CLASS(Field, "java/lang/reflect/Field")
FIELD(Field, clazz, J_CLASS)
FIELD(Field, slot, "I")
FIELD(Field, name, J_STRING)
FIELD(Field, type, J_CLASS)
FIELD(Field, modifiers, "I")
FIELD(Field, trustedFinal, "Z")
FIELD(Field, signature, J_STRING)
FIELD(Field, annotations, "[B")

LAZY_CLASS(Method, "java/lang/reflect/Method")
FIELD(Method, clazz, J_CLASS)
FIELD(Method, slot, "I")
FIELD(Method, name, J_STRING)
FIELD(Method, returnType, J_CLASS)
FIELD(Method, parameterTypes, "[" J_CLASS)
FIELD(Method, exceptionTypes, "[" J_CLASS)
FIELD(Method, modifiers, "I")
FIELD(Method, signature, J_STRING)
FIELD(Method, annotations, "[B")
FIELD(Method, parameterAnnotations, "[B")
FIELD(Method, annotationDefault, "[B")
METHOD(Method, invoke, "invoke", "(" J_OBJECT "[" J_OBJECT ")" J_OBJECT)

LAZY_CLASS(Constructor, "java/lang/reflect/Constructor")
FIELD(Constructor, clazz, J_CLASS)
FIELD(Constructor, slot, "I")
FIELD(Constructor, parameterTypes, "[" J_CLASS)
FIELD(Constructor, exceptionTypes, "[" J_CLASS)
FIELD(Constructor, modifiers, "I")
FIELD(Constructor, signature, J_STRING)
FIELD(Constructor, annotations, "[B")
FIELD(Constructor, parameterAnnotations, "[B")

LAZY_CLASS(Parameter, "java/lang/reflect/Parameter")
FIELD(Parameter, name, J_STRING)
FIELD(Parameter, modifiers, "I")
FIELD(Parameter, executable, "Ljava/lang/reflect/Executable;")
FIELD(Parameter, index, "I")

LAZY_CLASS(RecordComponent, "java/lang/reflect/RecordComponent")
FIELD(RecordComponent, clazz, J_CLASS)
FIELD(RecordComponent, name, J_STRING)
FIELD(RecordComponent, type, J_CLASS)
FIELD(RecordComponent, accessor, "Ljava/lang/reflect/Method;")
FIELD(RecordComponent, signature, J_STRING)
FIELD(RecordComponent, annotations, "[B")
FIELD(RecordComponent, typeAnnotations, "[B")

LAZY_CLASS(ConstantPool, "jdk/internal/reflect/ConstantPool")
FIELD(ConstantPool, constantPoolOop, J_OBJECT)

LAZY_CLASS(InvocationTargetException, "java/lang/reflect/InvocationTargetException")
METHOD(InvocationTargetException, construct, "<init>", "(" J_THROWABLE ")V")

LAZY_CLASS(MethodAccessorImpl, "jdk/internal/reflect/MethodAccessorImpl")

LAZY_CLASS(Signal, "jdk/internal/misc/Signal")
METHOD(Signal, dispatch, "dispatch", "(I)V")

LAZY_CLASS(StackWalker, "java/lang/StackWalker")
LAZY_CLASS(AbstractStackWalker, "java/lang/StackStreamFactory$AbstractStackWalker")
METHOD(AbstractStackWalker, doStackWalk, "doStackWalk", "(JIIII)" J_OBJECT)

LAZY_CLASS(StackFrameInfo, "java/lang/StackFrameInfo")
FIELD(StackFrameInfo, memberName, J_OBJECT)
FIELD(StackFrameInfo, bci, "I")

LAZY_CLASS(ProtectionDomain, "java/security/ProtectionDomain")

LAZY_CLASS(AccessController, "java/security/AccessController")
METHOD(AccessController, execute_action, "executePrivileged",
       "(Ljava/security/PrivilegedAction;" J_ACCESS_CONTEXT J_CLASS ")" J_OBJECT)
METHOD(AccessController, execute_exception_action, "executePrivileged",
       "(Ljava/security/PrivilegedExceptionAction;" J_ACCESS_CONTEXT J_CLASS ")" J_OBJECT)

LAZY_CLASS(AccessControlContext, "java/security/AccessControlContext")
FIELD(AccessControlContext, context, "[" J_PROTECTION_DOMAIN)
FIELD(AccessControlContext, privilegedContext, J_ACCESS_CONTEXT)
FIELD(AccessControlContext, isPrivileged, "Z")
FIELD(AccessControlContext, isAuthorized, "Z")

LAZY_CLASS(MemberName, "java/lang/invoke/MemberName")
FIELD(MemberName, clazz, J_CLASS)
FIELD(MemberName, name, J_STRING)
FIELD(MemberName, type, J_OBJECT)
FIELD(MemberName, flags, "I")
INJECTED(MemberName, target, "J")      // the Method or Field, or NULL until it is resolved
INJECTED(MemberName, table_index, "I") // for linkToVirtual and linkToInterface
INJECTED(MemberName, kind, "B")        // CallKind
INJECTED(MemberName, holder, J_CLASS)  // keeps the target alive

LAZY_CLASS(MethodHandle, "java/lang/invoke/MethodHandle")
FIELD(MethodHandle, type, J_METHOD_TYPE)
FIELD(MethodHandle, form, "Ljava/lang/invoke/LambdaForm;")

LAZY_CLASS(VarHandle, "java/lang/invoke/VarHandle")

LAZY_CLASS(LambdaForm, "java/lang/invoke/LambdaForm")
FIELD(LambdaForm, vmentry, J_MEMBER_NAME)

LAZY_CLASS(MethodType, "java/lang/invoke/MethodType")
FIELD(MethodType, rtype, J_CLASS)
FIELD(MethodType, ptypes, "[" J_CLASS)

LAZY_CLASS(CallSite, "java/lang/invoke/CallSite")
FIELD(CallSite, target, J_METHOD_HANDLE)
INJECTED(CallSite, trust, "I") // see call_site_trust.c

LAZY_CLASS(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives")
METHOD(MethodHandleNatives, findMethodHandleType, "findMethodHandleType",
       "(" J_CLASS "[" J_CLASS ")" J_METHOD_TYPE)
METHOD(MethodHandleNatives, linkMethodHandleConstant, "linkMethodHandleConstant",
       "(" J_CLASS "I" J_CLASS J_STRING J_OBJECT ")" J_METHOD_HANDLE)
METHOD(MethodHandleNatives, linkMethod, "linkMethod",
       "(" J_CLASS "I" J_CLASS J_STRING J_OBJECT "[" J_OBJECT ")" J_MEMBER_NAME)
METHOD(MethodHandleNatives, linkCallSite, "linkCallSite",
       "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT "[" J_OBJECT ")" J_MEMBER_NAME)
METHOD(MethodHandleNatives, linkDynamicConstant, "linkDynamicConstant",
       "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT ")" J_OBJECT)

#undef EARLY_CLASS
#undef LAZY_CLASS
#undef FIELD
#undef INJECTED
#undef METHOD
