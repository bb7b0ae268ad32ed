package dev.locksmith.spring.method;

import dev.locksmith.spring.Locked;
import java.lang.reflect.Method;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.Assert;

/** All the names that one {@link Locked} gives, with their expressions. */
public final class NameTemplates {
  static final int MOST = 1_000;

  /** The templates as one, for messages and meters. */
  public final String text;

  public final List<String> texts;
  private final List<NameTemplate> templates;

  /**
   * Reads the templates.
   *
   * @param onlyOne what kind of lock this is, if that kind cannot have several names
   */
  NameTemplates(List<String> texts, @Nullable String onlyOne, Method method, BeanFactory beans) {
    this.texts = texts;
    text = String.join(", ", texts);
    templates = texts.stream().map(each -> new NameTemplate(each, onlyOne, method, beans)).toList();
    Assert.isTrue(onlyOne == null || texts.size() == 1, onlyOne + " has one name");
  }

  /** Returns the names in order, each once. */
  List<String> fill(@Nullable Object bean, @Nullable Object... arguments) {
    SortedSet<String> names = new TreeSet<>();
    templates.forEach(template -> names.addAll(template.fill(bean, arguments)));
    if (names.isEmpty() || names.size() > MOST) {
      throw new IllegalArgumentException(
          "%s gives %d lock names, and must give 1 to 1,000".formatted(text, names.size()));
    }
    return List.copyOf(names);
  }
}
