package dev.locksmith.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A backend's URI, percent-decoded. Unlike {@link java.net.URI} it takes lists of hosts,
 * underscores in them and a bare {@code etcd://}, and it never quotes a password. Its methods throw
 * {@link IllegalArgumentException} with a message for the user.
 */
public final class StoreUri {
  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>(?:jdbc:)?[a-z][a-z0-9+.-]*):"
              + "(?://(?:(?<credentials>[^/?]*)@)?(?<hosts>[^/?]*))?"
              + "(?<path>[^?]*)(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE);

  /** What comes before the options when a password has a bare question mark. */
  private static final Pattern CUT_PASSWORD = Pattern.compile("[^\\[:]*:(?!\\d+(,|$)).*");

  private final String text;
  private final String scheme;
  private final String credentials;
  private final String hosts;
  private final String path;
  private final @Nullable String driverUrl;
  private final Map<String, List<String>> options = new LinkedHashMap<>();

  private StoreUri(String text, Matcher parts) {
    this.text = text;
    scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
    credentials = groupOrEmpty(parts, "credentials");
    hosts = groupOrEmpty(parts, "hosts");
    path = parts.group("path");
    driverUrl = null;
    for (String option : groupOrEmpty(parts, "query").split("&", -1)) {
      if (!option.isEmpty()) {
        String[] pair = option.split("=", 2);
        requireNoStrayCredentials(pair[0]);
        options
            .computeIfAbsent(decode(pair[0]), name -> new ArrayList<>())
            .add(pair.length == 2 ? decode(pair[1]) : "");
      }
    }
    if (!hosts.isEmpty() || !scheme.equals("file")) {
      requireNoStrayCredentials(path);
    }
    if (CUT_PASSWORD.matcher(hosts.isEmpty() ? path : hosts).matches()) {
      requireNoStrayCredentials(groupOrEmpty(parts, "query"));
    }
  }

  private StoreUri(DriverUrl url) {
    text = url.shown();
    scheme = url.scheme();
    credentials = "";
    hosts = "";
    path = "";
    driverUrl = url.withoutOurOptions();
    url.ourOptions().forEach((name, value) -> options.put(name, List.of(value)));
  }

  /** Splits a URI into its parts. */
  public static StoreUri parse(String text) {
    String stripped = text.strip();
    if (DriverUrl.isOne(stripped)) {
      return new StoreUri(new DriverUrl(stripped));
    }
    Matcher parts = FORM.matcher(stripped);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "a backend URI starts with a scheme, as in locksmith://localhost:9000 or file:///dir");
    }
    return new StoreUri(stripped, parts);
  }

  /** Returns the scheme in lower case, with its {@code jdbc:} if it has one. */
  public String scheme() {
    return scheme;
  }

  /**
   * Returns the URL for the driver of H2, SQLite, SQL Server or Oracle, passwords included. Such a
   * URI has no other part but its scheme and Locksmith's own options, which are left out here.
   */
  public Optional<String> driverUrl() {
    return Optional.ofNullable(driverUrl);
  }

  /** Returns the user name before the {@code @}, unless it is empty. */
  public Optional<String> user() {
    String user = credentials.split(":", 2)[0];
    return user.isEmpty() ? Optional.empty() : Optional.of(decode(user));
  }

  /** Returns the password before the {@code @}. */
  public Optional<String> password() {
    String[] pair = credentials.split(":", 2);
    return pair.length < 2 ? Optional.empty() : Optional.of(decode(pair[1]));
  }

  /** Says whether anything stands between {@code //} and the path. */
  public boolean hasAuthority() {
    return !hosts.isEmpty() || !credentials.isEmpty();
  }

  /** Returns the comma-separated addresses, or localhost if there are none. */
  public List<Address> addresses(int defaultPort) {
    List<Address> addresses = new ArrayList<>();
    for (String address : hosts.split(",", -1)) {
      if (address.isBlank() && !hosts.isEmpty()) {
        throw new IllegalArgumentException("the URI's list of addresses has an empty entry");
      }
      addresses.add(Address.parse(address.strip(), defaultPort));
    }
    return List.copyOf(addresses);
  }

  /** Returns the path with its leading slash, or an empty string. */
  public String path() {
    return decode(path);
  }

  /** Returns the names of the options, in order. */
  public Set<String> optionNames() {
    return Collections.unmodifiableSet(options.keySet());
  }

  /** Returns an option's last value. */
  public Optional<String> option(String name) {
    List<String> values = options(name);
    return values.isEmpty() ? Optional.empty() : Optional.of(values.get(values.size() - 1));
  }

  /** Returns the file that an option names, or null without that option. */
  public @Nullable Path file(String name) {
    return option(name).map(Path::of).orElse(null);
  }

  /** Returns all values of an option that may be repeated. */
  public List<String> options(String name) {
    return List.copyOf(options.getOrDefault(name, List.of()));
  }

  /** Reads an option as true or false. */
  public boolean flag(String name, boolean byDefault) {
    return switch (option(name).orElse(String.valueOf(byDefault)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default ->
          throw new IllegalArgumentException("the URI's option " + name + " must be true or false");
    };
  }

  /**
   * Refuses every option but these, since an ignored one might have been meant to change security
   * or the lock's identity. {@code evictable} and {@code max-ttl} are allowed on every backend.
   */
  public void allowOnly(Collection<String> known) {
    for (String name : options.keySet()) {
      if (!known.contains(name) && !isAllowedEverywhere(name)) {
        String offer = known.isEmpty() ? "none" : String.join(", ", new TreeSet<>(known));
        throw new IllegalArgumentException(
            "%s: has no option \"%s\"; it takes %s, beside every backend's evictable and max-ttl"
                .formatted(scheme, name, offer));
      }
    }
  }

  /** Says whether every backend takes the option, so that none may pass it on to its driver. */
  public static boolean isAllowedEverywhere(String name) {
    return name.equals("evictable") || name.equals("max-ttl");
  }

  /** Says whether the user accepts a store that may evict keys. */
  public boolean evictable() {
    return flag("evictable", false);
  }

  /** Returns the URI without credentials and options, fit for messages. */
  @Override
  public String toString() {
    if (driverUrl != null) {
      return text;
    }
    return scheme + (text.startsWith("://", scheme.length()) ? "://" : ":") + hosts + path;
  }

  private static String groupOrEmpty(Matcher parts, String name) {
    String group = parts.group(name);
    return group == null ? "" : group;
  }

  private static void requireNoStrayCredentials(String part) {
    if (part.contains("@")) {
      throw new IllegalArgumentException(
          "the URI has an @ after its host: in a password, write / as %2F and ? as %3F");
    }
  }

  private static String decode(String part) {
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesThePart) {
      throw new IllegalArgumentException("the URI has a % that starts no escape: write it as %25");
    }
  }
}
