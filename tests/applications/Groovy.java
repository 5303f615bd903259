// class-path: /usr/share/java/groovy-all.jar
// slow
// own-process
// rounds: 24
import groovy.lang.GroovyShell;
import org.codehaus.groovy.control.CompilerConfiguration;

/** Compiles and runs a Groovy script, with its own call sites and then with invokedynamic. */
public class Groovy {
    private static final String SCRIPT = """
        import groovy.transform.*

        trait Priced { abstract BigDecimal price(); String tag() { "${price()} EUR" } }
        @Canonical class Item implements Priced {
            String name; int count
            BigDecimal price() { count * 1.25 }
            Item plus(Item other) { new Item(name, count + other.count) }
        }
        class Echo { def methodMissing(String name, arguments) { "$name${arguments.toList()}" } }
        @CompileStatic long collatz(long n) { long steps = 0; while (n != 1) { n = n % 2 ? 3 * n + 1 : n >> 1; steps++ }; steps }

        def items = text.split().collect { new Item(it, it.size()) }.groupBy { it.name }.values()*.sum()
        items.sort { a, b -> b.count <=> a.count ?: a.name <=> b.name }.take(3).each { println "$it ${it.tag()}" }
        def fibonacci
        fibonacci = { n -> n < 2 ? n as BigInteger : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()
        println((1..120).collect(fibonacci).last())
        Integer.metaClass.squared = { -> delegate * delegate }
        println([(1..300).sum { it.squared() }, (1..300).max { collatz(it) }, new Echo().anything(1, 'two')])
        println((text =~ /\\bka\\w+/).collect().unique().size())
        def xml = new StringWriter()
        new groovy.xml.MarkupBuilder(xml).items { items.take(2).each { item(name: it.name, it.count) } }
        println xml
        try { items.missing() } catch (MissingMethodException e) { println e.method }
        """;

    public static void main(String[] arguments) {
        for (boolean usesInvokedynamic : new boolean[] {false, true}) {
            CompilerConfiguration settings = new CompilerConfiguration();
            settings.getOptimizationOptions().put("indy", usesInvokedynamic);
            GroovyShell shell = new GroovyShell(settings);
            shell.setVariable("text", new Words(7).sentence(1000));
            shell.evaluate(SCRIPT);
        }
    }
}
