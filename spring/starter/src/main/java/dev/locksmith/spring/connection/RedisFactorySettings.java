package dev.locksmith.spring.connection;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * What a connection factory of Spring Data Redis connects to. Boot's properties, a service
 * connection and the application's own beans all end up there.
 *
 * @param servers one of Spring Data's {@code RedisConfiguration} classes
 * @param tls null for plain connections
 */
record RedisFactorySettings(Object servers, @Nullable ApplicationTls tls) {
  static RedisFactorySettings of(Object factory) {
    if (factory instanceof LettuceConnectionFactory lettuce) {
      return OfLettuce.read(lettuce);
    }
    if (factory instanceof JedisConnectionFactory jedis) {
      return read(jedis);
    }
    throw new IllegalArgumentException(
        "spring:redis reads the settings of Lettuce and Jedis, and not of %s: set locksmith.backend to a URI"
            .formatted(factory.getClass().getName()));
  }

  private static RedisFactorySettings read(JedisConnectionFactory factory) {
    JedisClientConfiguration client = factory.getClientConfiguration();
    return new RedisFactorySettings(
        first(
            factory.getSentinelConfiguration(),
            factory.getClusterConfiguration(),
            factory.getStandaloneConfiguration()),
        client.isUseSsl() ? tls(client) : null);
  }

  /** Whether Jedis checks a host's name depends on its release, so the locks always do. */
  private static ApplicationTls tls(JedisClientConfiguration client) {
    return new ApplicationTls(
        client
            .getSslSocketFactory()
            .orElseGet(() -> (SSLSocketFactory) SSLSocketFactory.getDefault()),
        client.getSslParameters().orElseGet(SSLParameters::new),
        true);
  }

  private static Object first(@Nullable Object... choices) {
    return Stream.of(choices).filter(Objects::nonNull).findFirst().orElseThrow();
  }

  /** A class of its own, since an application with Jedis may lack Lettuce and Netty. */
  private static final class OfLettuce {
    static RedisFactorySettings read(LettuceConnectionFactory factory) {
      LettuceClientConfiguration client = factory.getClientConfiguration();
      return new RedisFactorySettings(
          first(
              factory.getSentinelConfiguration(),
              factory.getClusterConfiguration(),
              // No getter shows a list of replicas, and the next one would then say localhost.
              new DirectFieldAccessor(factory).getPropertyValue("configuration"),
              factory.getStandaloneConfiguration()),
          client.isUseSsl() ? tls(client) : null);
    }

    private static ApplicationTls tls(LettuceClientConfiguration client) {
      SslOptions options =
          client.getClientOptions().map(ClientOptions::getSslOptions).orElseGet(SslOptions::create);
      try {
        SslContextBuilder context = options.createSslContextBuilder().sslProvider(SslProvider.JDK);
        if (client.getVerifyMode() == SslVerifyMode.NONE) {
          context.trustManager(InsecureTrustManagerFactory.INSTANCE);
        }
        return new ApplicationTls(
            ((JdkSslContext) context.build()).context().getSocketFactory(),
            options.createSSLParameters(),
            client.getVerifyMode() == SslVerifyMode.FULL);
      } catch (IOException | GeneralSecurityException e) {
        throw new IllegalArgumentException("Lettuce's TLS cannot be set up: " + e.getMessage(), e);
      }
    }
  }
}
