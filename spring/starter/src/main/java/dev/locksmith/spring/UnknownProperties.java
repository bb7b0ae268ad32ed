package dev.locksmith.spring;

import dev.locksmith.support.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Refuses a {@code locksmith.*} property that nothing reads. An instance that ignored a misspelt
 * prefix or backend would take other locks than its peers do.
 */
final class UnknownProperties {
  private static final ConfigurationPropertyName OURS = ConfigurationPropertyName.of("locksmith");

  private final List<ConfigurationPropertyName> known;

  /** Learns the names from the records that are bound to them, and makes no bean. */
  UnknownProperties(ListableBeanFactory beans) {
    known =
        Stream.of(beans.getBeanNamesForType(Record.class, true, false))
            .map(bean -> beans.getType(bean, false))
            .filter(type -> type != null && type.isRecord())
            .flatMap(UnknownProperties::namesOf)
            .toList();
  }

  private static Stream<ConfigurationPropertyName> namesOf(Class<?> settings) {
    ConfigurationProperties bound =
        AnnotationUtils.findAnnotation(settings, ConfigurationProperties.class);
    if (bound == null || !(bound.prefix() + ".").startsWith(OURS + ".")) {
      return Stream.empty();
    }
    return Stream.of(settings.getRecordComponents())
        .map(
            setting ->
                bound.prefix() + "." + DataObjectPropertyName.toDashedForm(setting.getName()))
        .map(ConfigurationPropertyName::of);
  }

  void refuseIn(Environment environment) {
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names && !isShared(source)) {
        for (ConfigurationPropertyName name : names.filter(OURS::isAncestorOf)) {
          ConfigurationProperty property = source.getConfigurationProperty(name);
          if (property != null && !known.contains(name) && !isEmptySection(property)) {
            throw refusal(property);
          }
        }
      }
    }
  }

  /** The commands, and Kubernetes for a service of our name, set variables of their own. */
  private static boolean isShared(ConfigurationPropertySource source) {
    return source.getUnderlyingSource() instanceof PropertySource<?> underlying
        && (underlying instanceof SystemEnvironmentPropertySource
            || underlying
                .getName()
                .equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME));
  }

  /** YAML gives a heading with nothing under it an empty value. */
  private boolean isEmptySection(ConfigurationProperty property) {
    return property.getValue().toString().isEmpty()
        && known.stream().anyMatch(property.getName()::isAncestorOf);
  }

  /** Leaves out the value, which may be a URI with a password. */
  private SetupException refusal(ConfigurationProperty property) {
    ConfigurationPropertyName name = property.getName();
    ConfigurationPropertyName nearest =
        Collections.min(
            known,
            Comparator.comparingInt(
                candidate ->
                    Text.editsBetween(
                        name.chop(candidate.getNumberOfElements()).toString(),
                        candidate.toString())));
    return new SetupException(
        Text.printable(
            "Locksmith has no property %s, set in %s: the nearest is %s"
                .formatted(name, property.getOrigin(), nearest)));
  }
}
