// ibrik-options: -Xmx16g
// machine: --memory 17G
// only: booted
// slow
// expect: intact: true
/** A heap whose references need all their 32 bits. Large arrays lie at its top; {@code -Dblocks=224} fills 14 GB. */
public class HugeHeap {
    record Block(Block previous, long[] large, int[] small) {}

    public static void main(String[] arguments) {
        int count = Integer.getInteger("blocks", 8);
        Block last = null;
        for (int i = 0; i < count; i++) {
            last = new Block(last, new long[(64 << 17) - 2], new int[] {i});
            last.large()[last.large().length - 1] = i;
            Garbage.make(8);
        }
        System.gc();
        boolean isIntact = true;
        for (Block block = last; block != null; block = block.previous())
            isIntact &= block.small()[0] == --count && block.large()[block.large().length - 1] == count;
        Show.value("intact", isIntact && count == 0);
    }
}
