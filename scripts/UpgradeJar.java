import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Rewrites the Java 5 classes of a jar, in place, as Java 8 classes with the same code. An AOT cache leaves out classes
 * that have no stack maps, and picocli's would be read and verified on every start.
 */
final class UpgradeJar {
    private static final ClassTransform UPGRADE = ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
            .andThen((builder, element) -> builder.with(
                    element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : element));

    public static void main(String[] args) throws IOException {
        Path path = Path.of(args[0]);
        try (FileSystem jar = FileSystems.newFileSystem(path);
                URLClassLoader original =
                        new URLClassLoader(new URL[] {path.toUri().toURL()});
                Stream<Path> entries = Files.walk(jar.getPath("/"))) {
            ClassFile format = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
                    ClassHierarchyResolver.ofResourceParsing(original).cached()));
            for (Path entry : entries.toList()) {
                if (!entry.toString().endsWith(".class")) continue;
                ClassModel old = format.parse(Files.readAllBytes(entry));
                if (old.majorVersion() < ClassFile.JAVA_6_VERSION)
                    Files.write(entry, format.transformClass(old, UPGRADE));
            }
        }
    }
}
