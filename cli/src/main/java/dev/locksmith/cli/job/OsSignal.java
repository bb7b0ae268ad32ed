package dev.locksmith.cli.job;

import java.lang.reflect.Proxy;

/**
 * {@code sun.misc.Signal}, the JDK's only way to handle signals. It is reached by reflection, since
 * naming it causes a compiler warning that cannot be suppressed.
 */
final class OsSignal {
  final int number;
  private final Object signal;

  OsSignal(String name) {
    try {
      signal = Class.forName("sun.misc.Signal").getConstructor(String.class).newInstance(name);
      number = (Integer) signal.getClass().getMethod("getNumber").invoke(signal);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  /** Runs the action on a new thread each time that the signal comes. */
  void handle(Runnable action) {
    try {
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              OsSignal.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (proxy, method, arguments) -> {
                action.run();
                return null;
              });
      signal
          .getClass()
          .getMethod("handle", signal.getClass(), handlerType)
          .invoke(null, signal, handler);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static IllegalStateException unsupported(ReflectiveOperationException cause) {
    return new IllegalStateException("this JVM lets us handle no signals", cause);
  }
}
