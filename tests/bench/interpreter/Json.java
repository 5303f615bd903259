import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A recursive-descent parser: switches, characters and small collections. */
public class Json extends Benchmark {
    private String text;
    private int position;

    private void generate(StringBuilder out, int depth) {
        switch (depth == 0 ? random(3) : 3 + random(2)) {
            case 0 -> out.append(random(100_000));
            case 1 -> out.append("\"item\\n").append(random(100)).append('"');
            case 2 -> out.append(random(2) == 0);
            case 3 -> generateMembers(out.append('['), depth, false).append(']');
            default -> generateMembers(out.append('{'), depth, true).append('}');
        }
    }

    private StringBuilder generateMembers(StringBuilder out, int depth, boolean haveNames) {
        for (int i = 0; i < 5; i++) {
            out.append(i == 0 ? "" : ", ");
            if (haveNames) {
                out.append("\"field").append(i).append("\": ");
            }
            generate(out, depth - 1);
        }
        return out;
    }

    private char peek() {
        while (Character.isWhitespace(text.charAt(position))) {
            position++;
        }
        return text.charAt(position);
    }

    private boolean skip(char expected) {
        boolean isNext = peek() == expected;
        position += isNext ? 1 : 0;
        return isNext;
    }

    private Object value() {
        return switch (peek()) {
            case '{' -> object();
            case '[' -> array();
            case '"' -> string();
            case 't', 'f' -> truth();
            default -> number();
        };
    }

    private Map<String, Object> object() {
        Map<String, Object> members = new LinkedHashMap<>();
        for (skip('{'); !skip('}'); skip(',')) {
            String name = string();
            skip(':');
            members.put(name, value());
        }
        return members;
    }

    private List<Object> array() {
        List<Object> elements = new ArrayList<>();
        for (skip('['); !skip(']'); skip(',')) {
            elements.add(value());
        }
        return elements;
    }

    private String string() {
        StringBuilder result = new StringBuilder();
        skip('"');
        for (char c = text.charAt(position++); c != '"'; c = text.charAt(position++)) {
            result.append(c == '\\' && text.charAt(position++) == 'n' ? '\n' : c);
        }
        return result.toString();
    }

    private boolean truth() {
        boolean isTrue = text.startsWith("true", position);
        position += isTrue ? "true".length() : "false".length();
        return isTrue;
    }

    private long number() {
        long value = 0;
        while (Character.isDigit(text.charAt(position))) {
            value = 10 * value + text.charAt(position++) - '0';
        }
        return value;
    }

    @Override
    long round() {
        StringBuilder document = new StringBuilder();
        generate(document, 5);
        text = document.toString();
        long sum = 0;
        for (int i = 0; i < 4; i++) {
            position = 0;
            sum += value().hashCode();
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Json().measure(arguments, -3540621756L);
    }
}
