// The compiler's passes, in order.
#include "jvm/compiler/compilation.h"

#include "jvm/compiler/passes.h"
#include "jvm/compiler/x86_64/generate.h"
#include "jvm/options/options.h"

// A round frees the objects that were held only by those of the round before.
enum { ESCAPE_ANALYSIS_ROUNDS = 4 };

typedef struct {
    Graph graph;
    CompiledCode *result;
} Compilation;

static void run_passes(void *argument) {
    Compilation *compilation = argument;
    Graph *graph = &compilation->graph;
    source_read(graph);
    find_live_slots(graph);
    control_flow_build(graph);
    graph_build(graph);
    simplify(graph);
    for (unsigned round = 0;
         round < ESCAPE_ANALYSIS_ROUNDS && options.do_escape_analysis && escape_analysis(graph); round++)
        simplify(graph);
    bool has_moved_work = optimize_loops(graph);
    if (expand_boxes(graph) || has_moved_work)
        simplify(graph);
    if (options.do_escape_analysis)
        sink_allocations(graph);
    convert_branches(graph);
    carry_recurrences(graph);
    if (options.use_super_word)
        vectorize(graph);
    join_neighbour_checks(graph);
    if (options.print_ideal)
        graph_print(graph);
    compilation->result = generate(graph);
    if (options.print_assembly)
        code_print(compilation->result);
}

CompiledCode *compile(const Code *source, Instruction *counter, const char **refusal) {
    Compilation compilation = {{.code = source, .counter = counter, .refusal = "out of memory"}, NULL};
    scratch_run(&compilation.graph.scratch, run_passes, &compilation);
    *refusal = compilation.graph.refusal;
    return compilation.result;
}
