package dev.locksmith.cli.ui;

import dev.locksmith.Locks;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import dev.locksmith.testkit.Relay;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;

/** One test's dashboard in the browser, behind a relay that stands for a tunnel. */
final class PageFixture implements AutoCloseable {
  final Locks locks;
  final Relay tunnel;
  final String address;
  final String secret;
  private final Browser browser;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Connects as "web-1", and serves the page without opening it yet. */
  PageFixture(Browser browser, String uri, Powers powers) {
    this.browser = browser;
    locks = closing(Locks.builder(uri).owner("web-1").build());
    URI link = URI.create(closing(Dashboard.open(locks, uri, "", 0, powers)).link());
    tunnel = closing(Relay.to(link.getPort()));
    address = "http://127.0.0.1:" + tunnel.port() + "/";
    secret = link.getFragment();
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  void open() {
    browser.driver.get(address + "#" + secret);
    browser.shows("#status", "Live");
  }

  @Override
  public void close() throws Exception {
    // The next test may get the same port, and with it this tab's stored secret and view.
    browser.driver.executeScript("if (location.host) sessionStorage.clear()");
    browser.driver.get("about:blank");
    browser.resize(1280, 900);
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }
}
