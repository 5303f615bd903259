// class-path: /usr/share/java/h2.jar
// slow
// own-process
// rounds: 45
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Four clerks move money between accounts at once, in a database in memory and then in one on a file. */
public class H2 {
    private static final int ACCOUNTS = 200;
    private static final String[] REPORTS = {
        "select count(*), sum(balance), min(balance), max(balance), sum(balance * id) from account",
        "select a.owner, count(*) n, sum(t.amount) from transfer t join account a on a.id = t.payer"
                + " group by a.owner order by n desc, a.owner limit 3",
        "select id, rank() over (order by balance desc, id) from account where owner like 'k%' order by 2 limit 3",
        "select dateadd(day, max(payee), date '2020-02-28'), listagg(distinct payer % 5, '-') within group (order by payer % 5)"
                + " from transfer",
    };

    public static void main(String[] arguments) throws Exception {
        String file = "jdbc:h2:" + Path.of("bank").toAbsolutePath();
        for (String url : new String[] {"jdbc:h2:mem:bank", file}) {
            try (Connection connection = DriverManager.getConnection(url + ";DEFAULT_LOCK_TIMEOUT=600000")) {
                create(connection);
                trade(url);
                report(connection);
            }
        }
        try (Connection reopened = DriverManager.getConnection(file)) {
            report(reopened);
            update(reopened, "drop all objects delete files");
        }
    }

    private static void create(Connection connection) throws SQLException {
        update(connection, "create table account(id int primary key, owner varchar(40), balance decimal(12, 2))");
        update(connection, "create table transfer(id identity, payer int references account, payee int, amount decimal(12, 2))");
        update(connection, "create index on account(owner)");
        Words words = new Words(1);
        for (int id = 0; id < ACCOUNTS; id++) {
            update(connection, "insert into account values(?, ?, 1000)", id, words.word());
        }
    }

    private static void trade(String url) throws Exception {
        ExecutorService clerks = Executors.newFixedThreadPool(4);
        try {
            for (Future<Void> done : clerks.invokeAll(IntStream.range(0, 4).mapToObj(seed -> clerk(url, seed)).toList())) {
                done.get();
            }
        } finally {
            clerks.shutdown();
        }
    }

    private static Callable<Void> clerk(String url, int seed) {
        return () -> {
            java.util.Random random = new java.util.Random(seed);
            try (Connection connection = DriverManager.getConnection(url + ";LOCK_TIMEOUT=600000")) {
                connection.setAutoCommit(false);
                for (int i = 0; i < 150; i++) {
                    // Rows are locked in order, so there is no deadlock.
                    int payer = random.nextInt(ACCOUNTS - 1);
                    int payee = random.nextInt(payer + 1, ACCOUNTS);
                    java.math.BigDecimal amount = java.math.BigDecimal.valueOf(random.nextInt(5000), 2);
                    update(connection, "update account set balance = balance - ? where id = ?", amount, payer);
                    update(connection, "update account set balance = balance + ? where id = ?", amount, payee);
                    update(connection, "insert into transfer(payer, payee, amount) values(?, ?, ?)", payer, payee, amount);
                    if (i % 10 == 0) {
                        connection.rollback();
                    } else {
                        connection.commit();
                    }
                }
            }
            return null;
        };
    }

    private static void update(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.executeUpdate();
        }
    }

    private static void report(Connection connection) throws SQLException {
        for (String sql : REPORTS) {
            try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                        System.out.print(rows.getString(column) + " ");
                    }
                    System.out.println();
                }
            }
        }
    }
}
