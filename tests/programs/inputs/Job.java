import java.nio.ByteBuffer;
import java.util.stream.IntStream;

public class Job {
    public static void main(String[] arguments) throws Exception {
        ByteBuffer outside = ByteBuffer.allocateDirect(64 << 20);
        IntStream.range(0, 16 << 20).parallel().forEach(i -> outside.putInt(4 * i, i));
        System.out.println(IntStream.range(0, 1 << 20).mapToObj(i -> "" + outside.getInt(64 * i)).sorted().toList().hashCode());
        System.out.println(new ProcessBuilder("echo", "child").inheritIO().start().waitFor());
    }
}
