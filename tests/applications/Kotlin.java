// class-path: /usr/share/kotlin/kotlinc/lib/kotlin-compiler.jar /usr/share/kotlin/kotlinc/lib/kotlin-stdlib.jar
// class-path: /usr/share/kotlin/kotlinc/lib/kotlin-reflect.jar /usr/share/kotlin/kotlinc/lib/kotlin-script-runtime.jar
// class-path: /usr/share/kotlin/kotlinc/lib/trove4j.jar /usr/share/kotlin/kotlinc/lib/annotations-13.0.jar
// slow
// own-process
// rounds: 36
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jetbrains.kotlin.cli.common.ExitCode;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;

/** Runs the Kotlin compiler, and then the program that it compiled. */
public class Kotlin {
    private static final String PROGRAM = """
        sealed class Term
        data class Number(val value: Long) : Term()
        data class Sum(val left: Term, val right: Term) : Term()
        operator fun Term.plus(other: Term): Term = Sum(this, other)
        fun Term.evaluate(): Long = when (this) {
            is Number -> value
            is Sum -> left.evaluate() + right.evaluate()
        }
        tailrec fun gcd(a: Long, b: Long): Long = if (b == 0L) a else gcd(b, a % b)
        inline fun <reified T> List<Any>.countOf() = count { it is T }
        val fibonacci by lazy {
            sequence {
                var pair = 0L to 1L
                while (true) {
                    yield(pair.first)
                    pair = pair.second to pair.first + pair.second
                }
            }
        }
        fun main() {
            val terms = fibonacci.take(60).map { Number(it) }.toList<Term>()
            println(terms.reduce { sum, term -> sum + term }.evaluate())
            println("${terms[7] + terms[8]} ${terms.countOf<Number>()} ${gcd(terms[48].evaluate(), terms[36].evaluate())}")
            println(fibonacci.take(40).groupBy { it % 3 }.mapValues { (_, group) -> group.size })
            println(runCatching { terms[0] as Sum }.exceptionOrNull()?.javaClass)
        }
        """;

    public static void main(String[] arguments) throws Exception {
        Path source = Files.writeString(Path.of("Terms.kt"), PROGRAM);
        Path classes = Path.of("terms");
        ExitCode status = new K2JVMCompiler().exec(System.err, "-kotlin-home", "/usr/share/kotlin/kotlinc", "-nowarn", "-d",
                classes.toString(), source.toString());
        if (status != ExitCode.OK) {
            System.exit(status.getCode());
        }
        System.out.println(new Digest().add(Files.readAllBytes(classes.resolve("TermsKt.class"))).finish());
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            loader.loadClass("TermsKt").getMethod("main").invoke(null);
        }
    }
}
