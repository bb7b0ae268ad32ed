package dev.locksmith.server.net;

import dev.locksmith.server.config.PortTlsFiles;
import dev.locksmith.server.telemetry.Audit;
import dev.locksmith.support.Reloadable;
import dev.locksmith.tls.PemTls;
import io.netty.channel.Channel;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** The client port's TLS. A connection gets the files as they are when it arrives. */
final class PortTls {
  private final Reloadable<SSLContext> context;
  private final boolean asksForCertificate;
  private final boolean requiresCertificate;
  private final Audit audit;

  PortTls(PortTlsFiles files, boolean requiresCertificate, Audit audit) {
    this.requiresCertificate = requiresCertificate;
    this.audit = audit;
    asksForCertificate = files.ca() != null;
    context =
        new Reloadable<>(
            "the client port's TLS files",
            files.paths(),
            () -> PemTls.context(files.ca(), files.certificate(), files.key()));
  }

  SSLEngine newEngine() {
    context.reloadNow(audit);
    SSLEngine engine = context.current().createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {"TLSv1.3"});
    if (requiresCertificate) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(asksForCertificate);
    }
    return engine;
  }

  /** Reports a broken file even while nobody connects. */
  void reloadIfSettled() {
    context.reloadIfSettled(audit);
  }

  /** Netty's own words for bytes that are not TLS would repeat them, with any secret in them. */
  static String describe(SSLException failure) {
    return failure instanceof NotSslRecordException
        ? "the client did not speak TLS"
        : String.valueOf(failure.getMessage());
  }

  /** Returns the subject of the client's verified certificate, or null if it showed none. */
  static @Nullable X500Principal subjectOn(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    try {
      return tls == null ? null : (X500Principal) tls.engine().getSession().getPeerPrincipal();
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }
}
