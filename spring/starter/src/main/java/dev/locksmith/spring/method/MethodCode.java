package dev.locksmith.spring.method;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * The calls that one method's bytecode is sure to make on {@code this}: those on a type of the
 * bean, in a method that has no other value of that type.
 */
final class MethodCode extends MethodVisitor {
  private record Call(Class<?> receiver, String signature) {}

  private final Map<String, Class<?>> beanTypes;
  private final Class<?> owner;
  private final int access;
  private final String name;
  private final List<Call> calls = new ArrayList<>();
  private final Set<Type> otherValues = new HashSet<>();
  private final Set<String> ownersPrivateMethods;

  private MethodCode(
      Map<String, Class<?>> beanTypes,
      Class<?> owner,
      Set<String> ownersPrivateMethods,
      int access,
      String name) {
    super(SpringAsmInfo.ASM_VERSION);
    this.beanTypes = beanTypes;
    this.owner = owner;
    this.ownersPrivateMethods = ownersPrivateMethods;
    this.access = access;
    this.name = name;
  }

  /**
   * Reads the methods that a bean has or inherits. A key is a method's name and descriptor, with
   * its class in front if it cannot be overridden.
   */
  static Map<String, MethodCode> of(Class<?> bean) {
    Map<String, Class<?>> types = new LinkedHashMap<>();
    for (Class<?> type = bean; type != null; type = type.getSuperclass()) {
      types.put(Type.getInternalName(type), type);
    }
    ClassUtils.getAllInterfacesForClassAsSet(bean)
        .forEach(type -> types.put(Type.getInternalName(type), type));
    Map<String, MethodCode> methods = new LinkedHashMap<>();
    types.values().stream()
        .filter(type -> type.getClassLoader() != null)
        .forEach(type -> read(type, types, methods));
    return methods;
  }

  private static void read(
      Class<?> type, Map<String, Class<?>> beanTypes, Map<String, MethodCode> methods) {
    Set<String> privateMethods = new HashSet<>();
    ClassVisitor visitor =
        new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodCode method = new MethodCode(beanTypes, type, privateMethods, access, name);
            if (method.isPrivate() || name.equals("<init>")) {
              privateMethods.add(name + descriptor);
            }
            method.otherValues.addAll(List.of(Type.getArgumentTypes(descriptor)));
            methods.putIfAbsent(method.keyOf(new Call(type, name + descriptor)), method);
            return method;
          }
        };
    try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
      // A native image, and a class that was made at run time, have no class file.
      if (file != null) {
        new ClassReader(file).accept(visitor, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      }
    } catch (IOException | IllegalArgumentException e) {
      LogFactory.getLog(MethodCode.class).warn("Could not check " + type + " for self-calls: " + e);
    }
  }

  private String keyOf(Call call) {
    return call.receiver() == owner && ownersPrivateMethods.contains(call.signature())
        ? owner.getName() + "." + call.signature()
        : call.signature();
  }

  boolean isPrivate() {
    return (access & Opcodes.ACC_PRIVATE) != 0;
  }

  /** Says whether the compiler made it, as for a lambda or a bridge. */
  boolean isSynthetic() {
    return (access & Opcodes.ACC_SYNTHETIC) != 0;
  }

  /** Returns their keys. */
  List<String> callsOnThis() {
    return calls.stream()
        .filter(call -> otherValues.stream().noneMatch(value -> fits(value, call.receiver())))
        .map(this::keyOf)
        .toList();
  }

  private boolean fits(Type value, Class<?> receiver) {
    Type element = value.getSort() == Type.ARRAY ? value.getElementType() : value;
    try {
      return element.getSort() == Type.OBJECT
          && receiver.isAssignableFrom(
              Class.forName(element.getClassName(), false, owner.getClassLoader()));
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }

  private void called(String type, String method, String descriptor) {
    Class<?> receiver = beanTypes.get(type);
    if (receiver != null) {
      calls.add(new Call(receiver, method + descriptor));
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String method, String descriptor, boolean onInterface) {
    called(type, method, descriptor);
    otherValues.add(Type.getReturnType(descriptor));
  }

  /** A lambda or a method reference that captures nothing gets its receiver from elsewhere. */
  @Override
  public void visitInvokeDynamicInsn(
      String method, String descriptor, Handle bootstrap, Object... arguments) {
    for (Object argument : arguments) {
      if (argument instanceof Handle target && Type.getArgumentTypes(descriptor).length > 0) {
        called(target.getOwner(), target.getName(), target.getDesc());
      }
    }
    otherValues.add(Type.getReturnType(descriptor));
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String field, String descriptor) {
    otherValues.add(Type.getType(descriptor));
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    otherValues.add(Type.getObjectType(type));
  }

  @Override
  public String toString() {
    return owner.getName() + "." + name;
  }
}
