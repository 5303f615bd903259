import java.util.List;

/** Tests that run one after another, beside other jobs. {@code products} are what make has to build first. */
record Job(String name, List<String> products, Runnable work) {}
