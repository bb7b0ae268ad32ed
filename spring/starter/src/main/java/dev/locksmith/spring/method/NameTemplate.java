package dev.locksmith.spring.method;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.Expression;
import org.springframework.expression.ParserContext;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;

/** A lock's name with expressions in it. Their values are only ever text, and never parsed. */
final class NameTemplate {
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

  private final String text;
  private final Method method;
  private final BeanFactory beans;
  private final List<Expression> parts;
  private final @Nullable String onlyOne;

  /**
   * Reads the text.
   *
   * @param onlyOne what kind of lock this is, if that kind cannot have several names
   */
  NameTemplate(String text, @Nullable String onlyOne, Method method, BeanFactory beans) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("the lock's name is empty");
    }
    this.text = text;
    this.onlyOne = onlyOne;
    this.method = method;
    this.beans = beans;
    Expression whole =
        new SpelExpressionParser().parseExpression(text, ParserContext.TEMPLATE_EXPRESSION);
    parts =
        whole instanceof CompositeStringExpression several
            ? List.of(several.getExpressions())
            : List.of(whole);
    for (Expression part : parts) {
      if (part instanceof SpelExpression expression) {
        checkVariables(expression.getAST());
        checkParameter(expression);
      } else if (variables().anyMatch(part.getExpressionString()::contains)) {
        throw new IllegalArgumentException("an argument must be in braces, as in order/#{#id}");
      }
    }
  }

  private Stream<String> variables() {
    return Stream.concat(
        IntStream.range(0, method.getParameterCount()).boxed().flatMap(this::variablesOf),
        Stream.of("#root", "#this"));
  }

  private Stream<String> variablesOf(int parameter) {
    String[] names = Objects.requireNonNullElse(NAMES.getParameterNames(method), new String[0]);
    return Stream.concat(
            Stream.of(names).skip(parameter).limit(1), Stream.of("p" + parameter, "a" + parameter))
        .map(name -> "#" + name);
  }

  /** Says at the start what each call would otherwise be told. */
  private void checkParameter(SpelExpression part) {
    for (int i = 0; i < method.getParameterCount(); i++) {
      if (isSeveral(method.getParameterTypes()[i])
          && variablesOf(i).anyMatch(part.toStringAST()::equals)) {
        requireSeveralAllowed(part);
      }
    }
  }

  /** Bytes and characters make up one value, which has no text that all JVMs share. */
  private static boolean isSeveral(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || (type.isArray() && type != byte[].class && type != char[].class);
  }

  private void requireSeveralAllowed(Expression part) {
    Assert.isTrue(
        onlyOne == null,
        "%s has one name, but %s gives several".formatted(onlyOne, part.getExpressionString()));
  }

  /** An unknown variable would otherwise be null. */
  private void checkVariables(SpelNode node) {
    if (node instanceof VariableReference && variables().noneMatch(node.toStringAST()::equals)) {
      throw new IllegalArgumentException(
          node.toStringAST()
              + " is not one of its parameters (names need javac -parameters; #p0 does not)");
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      checkVariables(node.getChild(i));
    }
  }

  /** Returns one name, or one for each element of a collection. */
  List<String> fill(@Nullable Object bean, @Nullable Object... arguments) {
    var context = new MethodBasedEvaluationContext(bean, method, arguments, NAMES);
    context.setBeanResolver(new BeanFactoryResolver(beans));
    List<String> names = List.of("");
    for (Expression part : parts) {
      List<String> endings = texts(part, part.getValue(context));
      if ((long) names.size() * endings.size() > NameTemplates.MOST) {
        throw new IllegalArgumentException(text + " gives more than 1,000 lock names");
      }
      names = names.stream().flatMap(name -> endings.stream().map(name::concat)).toList();
    }
    return names;
  }

  private List<String> texts(Expression part, @Nullable Object value) {
    if (value == null || !isSeveral(value.getClass())) {
      return List.of(text(part, value));
    }
    requireSeveralAllowed(part);
    Collection<?> elements =
        value instanceof Collection<?> several ? several : CollectionUtils.arrayToList(value);
    return elements.stream()
        .map(element -> text(part, element))
        .distinct()
        .limit(NameTemplates.MOST + 1)
        .toList();
  }

  private String text(Expression part, @Nullable Object value) {
    // An identity differs from one JVM to the next, so that each would take a lock of its own.
    if (value == null
        || ClassUtils.getMethod(value.getClass(), "toString").getDeclaringClass() == Object.class) {
      throw new IllegalArgumentException(
          "%s in the lock name %s %s"
              .formatted(
                  part.getExpressionString(),
                  text,
                  value == null ? "is null" : "has no toString of its own"));
    }
    return value.toString();
  }
}
