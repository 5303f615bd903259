import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** Thread-safe code without contention: monitors, a ReentrantLock, atomics and concurrent collections. */
public class Locks extends Benchmark {
    static final class Account {
        private long balance = 1000;

        synchronized void add(long amount) {
            balance += amount;
        }

        synchronized long balance() {
            return balance;
        }

        synchronized void transferTo(Account other, long amount) {
            if (balance() >= amount) {
                add(-amount);
                other.add(amount);
            }
        }
    }

    @Override
    long round() {
        Vector<Account> accounts = new Vector<>();
        for (int i = 0; i < 64; i++) {
            accounts.add(new Account());
        }
        ReentrantLock ledgerLock = new ReentrantLock();
        AtomicLong turnover = new AtomicLong();
        ConcurrentHashMap<Integer, Account> lastPayer = new ConcurrentHashMap<>();
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            Account payer = accounts.get(random(64));
            int amount = random(100);
            payer.transferTo(accounts.get(random(64)), amount);
            turnover.addAndGet(amount);
            lastPayer.put(amount, payer);
            ledgerLock.lock();
            try {
                sum += payer.balance();
            } finally {
                ledgerLock.unlock();
            }
        }
        return sum + turnover.get() + lastPayer.get(7).balance();
    }

    public static void main(String[] arguments) {
        new Locks().measure(arguments, 60036669L);
    }
}
