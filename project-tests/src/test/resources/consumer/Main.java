package app;

import dev.locksmith.Lease;
import dev.locksmith.Locks;

public class Main {
  public static void main(String[] arguments) throws InterruptedException {
    try (Locks locks = Locks.connect(arguments[0]);
        Lease lease = locks.lock("job").acquire()) {
      System.out.println("held=" + lease.isHeld() + " module=" + Locks.class.getModule().getName());
    }
  }
}
