package dev.locksmith.project;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;

/**
 * Finds the methods and fields that a jar uses and its libraries lack, as when the compiler has
 * chosen an overload that only a later version has.
 */
final class MissingMembers {
  /** The tags of a class file's references to a field, a method and an interface's method. */
  private static final Set<Integer> REFERENCES = Set.of(9, 10, 11);

  private final ClassLoader libraries;

  private MissingMembers(ClassLoader libraries) {
    this.libraries = libraries;
  }

  /** Passes over classes that are absent altogether, as those of an optional library are. */
  static Set<String> of(Path jar, List<Path> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path library : classPath) {
      urls.add(library.toUri().toURL());
    }
    Set<String> missing = new TreeSet<>();
    try (JarFile classes = new JarFile(jar.toFile());
        URLClassLoader libraries =
            new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      for (JarEntry entry : classes.stream().filter(e -> e.getName().endsWith(".class")).toList()) {
        missing.addAll(
            new MissingMembers(libraries).usedBy(new ClassReader(classes.getInputStream(entry))));
      }
    }
    return missing;
  }

  private List<String> usedBy(ClassReader user) throws IOException {
    List<String> missing = new ArrayList<>();
    char[] buffer = new char[user.getMaxStringLength()];
    for (int item = 1; item < user.getItemCount(); item++) {
      int at = user.getItem(item);
      if (at > 0 && REFERENCES.contains(user.readByte(at - 1))) {
        String owner = user.readClass(at, buffer);
        int nameAndType = user.getItem(user.readUnsignedShort(at + 2));
        String member = user.readUTF8(nameAndType, buffer) + user.readUTF8(nameAndType + 2, buffer);
        if (!owner.startsWith("java/") && !mayHave(owner, member)) {
          missing.add(owner + "." + member);
        }
      }
    }
    return missing;
  }

  private boolean mayHave(String type, String member) throws IOException {
    ClassReader reader;
    try (InputStream file = libraries.getResourceAsStream(type + ".class")) {
      if (file == null) {
        return true;
      }
      reader = new ClassReader(file);
    }
    if (declaredBy(reader).contains(member)) {
      return true;
    }
    List<String> parents = new ArrayList<>(List.of(reader.getInterfaces()));
    if (reader.getSuperName() != null) {
      parents.add(reader.getSuperName());
    }
    for (String parent : parents) {
      if (mayHave(parent, member)) {
        return true;
      }
    }
    return false;
  }

  private static Set<String> declaredBy(ClassReader type) {
    Set<String> members = new HashSet<>();
    type.accept(
        new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
          @Override
          public FieldVisitor visitField(
              int access, String name, String descriptor, String signature, Object value) {
            members.add(name + descriptor);
            return null;
          }

          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            members.add(name + descriptor);
            return null;
          }
        },
        ClassReader.SKIP_CODE);
    return members;
  }
}
