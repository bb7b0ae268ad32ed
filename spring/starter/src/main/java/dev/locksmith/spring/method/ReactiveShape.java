package dev.locksmith.spring.method;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;

/**
 * What a method gives whose work begins with a subscription. This loads without Reactor.
 *
 * @param adapter null for a suspend function, which Spring's proxy turns into a Mono or a Flux
 * @param many whether it gives any number of values, and not at most one
 * @param mayBeEmpty whether its caller can be given no value
 */
public record ReactiveShape(@Nullable ReactiveAdapter adapter, boolean many, boolean mayBeEmpty) {
  public static final boolean HAS_REACTOR = isPresent("reactor.core.publisher.Flux");
  private static final boolean HAS_COROUTINES =
      isPresent("kotlinx.coroutines.reactor.MonoKt") && KotlinDetector.isKotlinReflectPresent();
  private static final String FLOW = "kotlinx.coroutines.flow.Flow";

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, ReactiveShape.class.getClassLoader());
  }

  /** Returns null for any other method, and for one whose result cannot be stood in for. */
  public static @Nullable ReactiveShape of(Method method) {
    if (KotlinDetector.isSuspendingFunction(method)) {
      return HAS_COROUTINES ? ofSuspending(new MethodParameter(method, -1)) : null;
    }
    Class<?> type = method.getReturnType();
    ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
    return HAS_REACTOR
            && adapter != null
            && adapter.getReactiveType() == type
            && adapter.getDescriptor().isDeferred()
        ? new ReactiveShape(adapter, adapter.isMultiValue(), adapter.supportsEmpty())
        : null;
  }

  private static @Nullable ReactiveShape ofSuspending(MethodParameter result) {
    Class<?> type = result.getParameterType();
    if (type.getName().equals(FLOW)) {
      return new ReactiveShape(null, true, true);
    }
    return LockedMethod.endsLater(type)
        ? null
        : new ReactiveShape(null, false, type == void.class || result.isOptional());
  }

  boolean suspends() {
    return adapter == null;
  }

  public boolean isKotlinFlow() {
    return adapter != null && adapter.getReactiveType().getName().equals(FLOW);
  }
}
