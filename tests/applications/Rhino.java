// class-path: /usr/share/java/js.jar
// own-process
// rounds: 75
import org.mozilla.javascript.Context;

/** Runs JavaScript in Rhino's interpreter, and compiled by Rhino to bytecode. */
public class Rhino {
    private static final String SCRIPT = """
        function Tree(depth) {
            if (depth > 0) { this.left = new Tree(depth - 1); this.right = new Tree(depth - 1); }
        }
        Tree.prototype.size = function () { return this.left ? 1 + this.left.size() + this.right.size() : 1; };
        function* primes() {
            var found = [];
            for (var n = 2; ; n++) if (!found.some(p => n % p == 0)) { found.push(n); yield n; }
        }
        var sieve = primes(), last;
        for (var i = 0; i < 200; i++) last = sieve.next().value;
        var counts = new Map();
        text.replace(/(\\w)\\w*/g, (word, first) => counts.set(first, (counts.get(first) || 0) + word.length));
        var sorted = new java.util.TreeSet(java.util.Arrays.asList(text.split(' ')));
        var failure;
        try { null.x; } catch (e) { failure = e.name + ' at line ' + e.lineNumber; } finally { last += Math.sqrt(2); }
        JSON.stringify({
            tree: new Tree(12).size(), last: last, counts: Array.from(counts).sort(), failure: failure,
            words: sorted.size(), first: String(sorted.first()), date: new Date(Date.UTC(2000, 1, 29)).toISOString()
        });""";

    public static void main(String[] arguments) {
        for (int optimization : new int[] {-1, 9}) {
            try (Context context = Context.enter()) {
                context.setLanguageVersion(Context.VERSION_ES6);
                context.setOptimizationLevel(optimization);
                var scope = context.initStandardObjects();
                scope.put("text", scope, new Words(5).sentence(4000));
                System.out.println(context.evaluateString(scope, SCRIPT, "script.js", 1, null));
            }
        }
    }
}
