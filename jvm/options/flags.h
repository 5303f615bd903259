// The table of -XX flags. A row yields a field of `options`, its parsing, its help and its documentation.
#pragma once

// flag, name of the plan, description. The first is the default.
#define COLLECTOR_FLAGS(X)                                                                                 \
    X(UseParallelGC, parallel, "Parallel Scavenge with Parallel Old (the default)")                        \
    X(UseSerialGC, serial, "a copying young and a mark-compact old generation, on one core")               \
    X(UseParNewGC, par_new, "the serial collector, with its young generation collected on all cores")      \
    X(UseConcMarkSweepGC, cms, "CMS: ParNew over an old generation that is marked and swept concurrently") \
    X(UseSemiSpaceGC, semispace, "copying between two halves of the heap")                                 \
    X(UseMarkSweepGC, mark_sweep, "marking, and sweeping into free lists")                                 \
    X(UseMarkCompactGC, mark_compact, "marking, and sliding live objects together")                        \
    X(UseG1GC, g1, "Garbage-First: concurrent marking, and evacuation within a pause goal")                \
    X(UseZGC, z, "concurrent marking and relocation, with pauses that do not grow with the heap")          \
    X(UseEpsilonGC, epsilon, "no collection at all")

// A BOOLEAN is a bool, a SIZE or a NUMBER a uint64_t, a REAL a double, and a TEXT a const char *.
// type, flag, field, default, least, greatest, description
#define FLAGS(X)                                                                                             \
    X(SIZE, MaxHeapSize, max_heap_size, 0, 0, ANY, "the largest heap, as -Xmx")                              \
    X(SIZE, InitialHeapSize, initial_heap_size, 0, 0, ANY, "the first size of the heap, as -Xms")            \
    X(REAL, MaxRAMPercentage, max_ram_percentage, 50, 0, 100, "the largest heap as a share of memory")       \
    X(REAL, InitialRAMPercentage, initial_ram_percentage, 0, 0, 100,                                         \
      "the first size of the heap as such a share")                                                          \
    X(SIZE, MaxRAM, max_ram, 0, 0, ANY, "the memory that those are shares of, if not the machine's")         \
    X(SIZE, NewSize, new_size, 0, 0, ANY, "the first size of the young generation")                          \
    X(SIZE, MaxNewSize, max_new_size, 0, 0, ANY, "the largest young generation")                             \
    X(NUMBER, NewRatio, new_ratio, 2, 1, UINT32_MAX, "the old generation's size over the young one's")       \
    X(NUMBER, SurvivorRatio, survivor_ratio, 8, 1, UINT32_MAX, "Eden's size over a survivor space's")        \
    X(NUMBER, MaxTenuringThreshold, max_tenuring_threshold, 15, 0, 16, "the age by which objects are old")   \
    X(NUMBER, TargetSurvivorRatio, target_survivor_ratio, 50, 0, 100,                                        \
      "how full a survivor space should be, in %")                                                           \
    X(SIZE, PretenureSizeThreshold, pretenure_size_threshold, 0, 0, ANY, "larger objects start old")         \
    X(NUMBER, ParallelGCThreads, parallel_gc_threads, 0, 0, UINT32_MAX, "how many cores collect")            \
    X(NUMBER, ConcGCThreads, conc_gc_threads, 0, 0, UINT32_MAX, "how many threads collect concurrently")     \
    X(NUMBER, ConcGCCores, concurrent_gc_cores, 0, 0, INT32_MAX,                                             \
      "this many cores, the last, run those threads and no others")                                          \
    X(BOOLEAN, ExplicitGCInvokesConcurrent, explicit_gc_invokes_concurrent, false, 0, 1,                     \
      "System.gc() runs a concurrent cycle of CMS or G1")                                                    \
    X(NUMBER, CMSInitiatingOccupancyFraction, cms_initiating_occupancy_fraction, 92, 0, 100,                 \
      "how full the old generation is when a cycle starts, in %")                                            \
    X(BOOLEAN, UseCMSInitiatingOccupancyOnly, use_cms_initiating_occupancy_only, false, 0, 1,                \
      "start no cycle sooner on a forecast")                                                                 \
    X(BOOLEAN, CMSScavengeBeforeRemark, cms_scavenge_before_remark, false, 0, 1,                             \
      "collect the young generation before each remark")                                                     \
    X(NUMBER, CMSMaxAbortablePrecleanTime, cms_max_abortable_preclean_time, 5000, 0, UINT32_MAX,             \
      "how long a remark may wait for a young collection, in ms")                                            \
    X(SIZE, G1HeapRegionSize, g1_heap_region_size, 0, 0, 32 * MIB, "the size of G1's regions")               \
    X(NUMBER, InitiatingHeapOccupancyPercent, initiating_heap_occupancy_percent, 45, 0, 100,                 \
      "the old objects at which G1 starts to mark, in % of the heap")                                        \
    X(BOOLEAN, G1UseAdaptiveIHOP, g1_use_adaptive_ihop, true, 0, 1, "adapt that share to the program")       \
    X(NUMBER, G1NewSizePercent, g1_new_size_percent, 5, 0, 100,                                              \
      "G1's least young generation, in % of the heap")                                                       \
    X(NUMBER, G1MaxNewSizePercent, g1_max_new_size_percent, 60, 0, 100, "its largest, in %")                 \
    X(NUMBER, G1ReservePercent, g1_reserve_percent, 10, 0, 50, "what G1 keeps free to evacuate into, in %")  \
    X(NUMBER, G1HeapWastePercent, g1_heap_waste_percent, 5, 0, 100,                                          \
      "garbage that is not worth a mixed collection, in %")                                                  \
    X(NUMBER, G1MixedGCLiveThresholdPercent, g1_mixed_gc_live_threshold_percent, 85, 0, 100,                 \
      "fuller old regions are not evacuated, in %")                                                          \
    X(NUMBER, G1MixedGCCountTarget, g1_mixed_gc_count_target, 8, 1, UINT32_MAX,                              \
      "the most mixed collections after a marking, as an aim")                                               \
    X(NUMBER, G1OldCSetRegionThresholdPercent, g1_old_cset_region_threshold_percent, 10, 0, 100,             \
      "the old regions of one mixed collection, in % of the heap")                                           \
    X(BOOLEAN, G1EagerReclaimHumongousObjects, g1_eager_reclaim_humongous_objects, true, 0, 1,               \
      "young collections free humongous arrays of any age")                                                  \
    X(SIZE, SoftMaxHeapSize, soft_max_heap_size, 0, 0, ANY, "the heap that ZGC tries to stay within")        \
    X(REAL, ZAllocationSpikeTolerance, z_allocation_spike_tolerance, 2, 0, 1000,                             \
      "the rise in the allocation rate that ZGC allows for")                                                 \
    X(REAL, ZFragmentationLimit, z_fragmentation_limit, 25, 0, 100,                                          \
      "ZGC relocates regions with more garbage, in %")                                                       \
    X(REAL, ZCollectionInterval, z_collection_interval, 0, 0, UINT32_MAX,                                    \
      "the most seconds between ZGC's cycles; 0 for no limit")                                               \
    X(BOOLEAN, ZProactive, z_proactive, true, 0, 1, "let ZGC collect early when that is cheap")              \
    X(NUMBER, MaxGCPauseMillis, max_gc_pause_millis, 0, 1, ANY, "the pause to aim for")                      \
    X(NUMBER, GCTimeRatio, gc_time_ratio, 99, 0, UINT32_MAX,                                                 \
      "the program's time over the collector's, as an aim")                                                  \
    X(BOOLEAN, UseTLAB, use_tlab, true, 0, 1, "give each core its own allocation buffer")                    \
    X(SIZE, TLABSize, tlab_size, 0, 0, ANY, "the size of an allocation buffer")                              \
    X(NUMBER, MinHeapFreeRatio, min_heap_free_ratio, 40, 0, 100, "grow the heap when less is free, in %")    \
    X(NUMBER, MaxHeapFreeRatio, max_heap_free_ratio, 70, 0, 100, "shrink the heap when more is free, in %")  \
    X(BOOLEAN, UseAdaptiveSizePolicy, use_adaptive_size_policy, true, 0, 1,                                  \
      "size the generations toward the two aims")                                                            \
    X(BOOLEAN, UseGCOverheadLimit, use_gc_overhead_limit, true, 0, 1,                                        \
      "give up when collecting takes nearly all the time")                                                   \
    X(NUMBER, GCTimeLimit, gc_time_limit, 98, 0, 100, "that share of the time, in %")                        \
    X(NUMBER, GCHeapFreeLimit, gc_heap_free_limit, 2, 0, 100,                                                \
      "give up only when less than this is free, in %")                                                      \
    X(BOOLEAN, ExitOnOutOfMemoryError, exit_on_out_of_memory_error, false, 0, 1,                             \
      "exit when the heap runs out")                                                                         \
    X(BOOLEAN, HeapDumpOnOutOfMemoryError, heap_dump_on_out_of_memory_error, false, 0, 1,                    \
      "dump the heap when it first runs out")                                                                \
    X(TEXT, HeapDumpPath, heap_dump_path, 0, 0, 0, "the file or folder for that dump")                       \
    X(NUMBER, SoftRefLRUPolicyMSPerMB, soft_ref_lru_policy_ms_per_mb, 1000, 0, UINT32_MAX,                   \
      "how long an unused soft reference lasts, for each free MB")                                           \
    X(TEXT, TimelineFile, timeline_file, 0, 0, 0, "write what each core did, in Chrome's trace format")      \
    X(NUMBER, TimelineEvents, timeline_events, 100000, 1, GIB, "the events that it keeps for each core")     \
    X(BOOLEAN, AlwaysPreTouch, always_pre_touch, false, 0, 1, "map the initial heap at start")               \
    X(BOOLEAN, VerifyBeforeGC, verify_before_gc, false, 0, 1, "check the heap before each collection")       \
    X(BOOLEAN, VerifyAfterGC, verify_after_gc, false, 0, 1, "check the heap after each collection")          \
    X(BOOLEAN, VerifyDuringGC, verify_during_gc, false, 0, 1, "check the result of each concurrent marking") \
    X(BOOLEAN, StressConcurrentGC, stress_concurrent_gc, false, 0, 1,                                        \
      "start each concurrent cycle as soon as the last has ended")                                           \
    X(BOOLEAN, InterleaveConcurrentGC, interleave_concurrent_gc, false, 0, 1,                                \
      "make concurrent work stand aside every 100 microseconds")                                             \
    X(NUMBER, StressGCInterval, stress_gc_interval, 0, 0, ANY, "collect at every Nth allocation")            \
    X(BOOLEAN, StressGCInRuntime, stress_gc_in_runtime, false, 0, 1,                                         \
      "collect whenever the JVM itself allocates or calls Java")                                             \
    X(BOOLEAN, UnmapEvacuatedRegions, unmap_evacuated_regions, false, 0, 1, "make stale pointers fault")     \
    X(NUMBER, CompileThreshold, compile_threshold, 200, 0, 100000000,                                        \
      "calls of hot code until it is compiled")                                                              \
    X(BOOLEAN, BackgroundCompilation, background_compilation, true, 0, 1,                                    \
      "compile while the program goes on")                                                                   \
    X(NUMBER, CompilerCore, compiler_core, 0, 0, INT32_MAX,                                                  \
      "if given, the core that compiles, and runs no other thread")                                          \
    X(SIZE, ReservedCodeCacheSize, reserved_code_cache_size, 240 * MIB, 256 * KIB, 2047 * MIB,               \
      "the limit on compiled code")                                                                          \
    X(BOOLEAN, DoEscapeAnalysis, do_escape_analysis, true, 0, 1, "leave out objects that do not escape")     \
    X(BOOLEAN, UseSuperWord, use_super_word, true, 0, 1, "vectorise simple loops")                           \
    X(NUMBER, UseSSE, use_sse, 4, 0, 99, "below 4, compiled code and intrinsics keep to SSE2")               \
    X(NUMBER, UseAVX, use_avx, 2, 0, 3, "below 2, compiled code and intrinsics keep to SSE")                 \
    X(BOOLEAN, PrintAssembly, print_assembly, false, 0, 1, "print the machine code of each method")          \
    X(BOOLEAN, PrintCompilation, print_compilation, false, 0, 1, "print a line for each compilation")        \
    X(BOOLEAN, PrintIdeal, print_ideal, false, 0, 1, "print the compiler's graph of each method")            \
    X(BOOLEAN, DeoptimizeALot, deoptimize_a_lot, false, 0, 1, "compile checks that often fail")              \
    X(BOOLEAN, DisableExplicitGC, disable_explicit_gc, false, 0, 1, "ignore System.gc()")                    \
    X(SIZE, MetaspaceSize, metaspace_size, 21 * MIB, 0, ANY,                                                 \
      "the class metadata that causes a first collection")                                                   \
    X(SIZE, MaxMetaspaceSize, max_metaspace_size, ANY, 0, ANY, "the limit on class metadata")                \
    X(SIZE, MaxDirectMemorySize, max_direct_memory_size, 0, 0, INT64_MAX, "the limit on direct buffers")     \
    X(NUMBER, ThreadStackSize, thread_stack_size, 1024, 0, MIB, "a thread's stack in KiB, as -Xss")          \
    X(NUMBER, ActiveProcessorCount, active_processor_count, 0, 0, INT32_MAX,                                 \
      "how many cores Java is told of")                                                                      \
    X(NUMBER, MaxJavaStackTraceDepth, max_java_stack_trace_depth, 1024, 0, GIB,                              \
      "frames in a stack trace; 0 for all")                                                                  \
    X(BOOLEAN, ShowCodeDetailsInExceptionMessages, show_code_details, true, 0, 1, "say what was null")       \
    X(BOOLEAN, BytecodeVerificationLocal, verify_local, false, 0, 1, "verify the JDK's own classes")         \
    X(BOOLEAN, BytecodeVerificationRemote, verify_remote, true, 0, 1, "verify all other classes")            \
    X(BOOLEAN, PrintCommandLineFlags, print_command_line_flags, false, 0, 1,                                 \
      "print the flags that were set")                                                                       \
    X(BOOLEAN, PrintFlagsFinal, print_flags_final, false, 0, 1, "print the value of every flag")             \
    X(BOOLEAN, IgnoreUnrecognizedVMOptions, ignore_unrecognized, false, 0, 1, "skip unknown options")
