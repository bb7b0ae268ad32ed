package dev.locksmith.spring.method;

import dev.locksmith.spring.Locked;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.util.ClassUtils;

/**
 * Refuses a bean that calls one of its own {@link Locked} methods. Such a call passes Spring's
 * proxy by, so it is sound only from a method that holds the same lock.
 */
public final class SelfCalls {
  private final Map<String, LockedMethod> locked = new HashMap<>();
  private final Map<String, MethodCode> code;

  public SelfCalls(Class<?> type, Collection<LockedMethod> methods) {
    methods.forEach(
        each -> locked.put(each.method.getName() + Type.getMethodDescriptor(each.method), each));
    code = MethodCode.of(type);
  }

  public void refuseUnguarded() {
    Set<String> called =
        code.values().stream()
            .flatMap(method -> method.callsOnThis().stream())
            .collect(Collectors.toSet());
    code.forEach(
        (key, method) -> {
          // A private method that nothing here calls is for a framework, or for an inner class.
          if (!method.isSynthetic() && !(method.isPrivate() && called.contains(key))) {
            follow(method, method, locked.get(key), new HashSet<>());
          }
        });
  }

  private static boolean covers(LockedMethod held, LockedMethod target) {
    return held.name.texts.containsAll(target.name.texts) && held.mode.covers(target.mode);
  }

  private void follow(
      MethodCode entry, MethodCode method, @Nullable LockedMethod held, Set<String> seen) {
    for (String key : method.callsOnThis()) {
      LockedMethod target = locked.get(key);
      MethodCode next = code.get(key);
      if (target != null && (held == null || !covers(held, target))) {
        throw new BeanInitializationException(
            ("@Locked on %s: %s calls it on the same object, which takes no lock; call it through"
                    + " the injected bean, or move it to another")
                .formatted(ClassUtils.getQualifiedMethodName(target.method), entry));
      }
      if (next != null && (next.isPrivate() || next.isSynthetic()) && seen.add(key)) {
        follow(entry, next, held, seen);
      }
    }
  }
}
