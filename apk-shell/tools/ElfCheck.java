import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Fails unless a file is a 64-bit ELF program for a processor, and loads with 16 KB memory pages.
 *
 * <p>Arguments: the file, and {@code aarch64} or {@code x86_64}.
 */
final class ElfCheck {
    private static final Map<String, Integer> MACHINES = Map.of("aarch64", 183, "x86_64", 62);
    private static final int MAGIC = 0x464c457f;
    private static final int HEADER_BYTES = 64;
    private static final int PT_LOAD = 1;
    private static final int PAGE_BYTES = 16 * 1024;

    public static void main(String[] arguments) throws IOException {
        Path path = Path.of(arguments[0]);
        byte[] bytes = Files.isRegularFile(path) ? Files.readAllBytes(path) : new byte[0];
        ByteBuffer elf = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < HEADER_BYTES
                || elf.getInt(0) != MAGIC
                || elf.getShort(18) != MACHINES.get(arguments[1])) {
            fail(path + " is not a program for " + arguments[1]);
        }
        for (int index = 0; index < elf.getShort(56); index++) {
            int segment = (int) elf.getLong(32) + index * elf.getShort(54);
            long shift = elf.getLong(segment + 16) - elf.getLong(segment + 8);
            long alignment = elf.getLong(segment + 48);
            if (elf.getInt(segment) == PT_LOAD && (alignment < PAGE_BYTES || shift % PAGE_BYTES != 0)) {
                fail(path + " has a segment that is not aligned to 16 KB, as newer phones need");
            }
        }
    }

    private static void fail(String problem) {
        System.err.println(problem);
        System.exit(1);
    }
}
