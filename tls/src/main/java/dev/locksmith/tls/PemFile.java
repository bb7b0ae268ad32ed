package dev.locksmith.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/**
 * Reads PEM files. Each method throws {@link IllegalArgumentException} with a message that names
 * the file and what is wrong with it.
 */
public final class PemFile {
  private static final int MOST_BYTES = 4 << 20;

  private PemFile() {}

  /** Returns the file's certificates in order; there is at least one. */
  public static List<X509Certificate> certificates(Path file) {
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      for (Object block : blocks(file)) {
        if (block instanceof X509CertificateHolder holder) {
          certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
        }
      }
    } catch (CertificateException e) {
      throw new IllegalArgumentException(file + " has a damaged certificate", e);
    }
    if (certificates.isEmpty()) {
      throw new IllegalArgumentException(file + " has no PEM certificate");
    }
    return List.copyOf(certificates);
  }

  /** Returns the file's first private key: PKCS#1, SEC1 or PKCS#8, and not encrypted. */
  public static PrivateKey privateKey(Path file) {
    for (Object block : blocks(file)) {
      if (block instanceof PEMEncryptedKeyPair || block instanceof PKCS8EncryptedPrivateKeyInfo) {
        throw new IllegalArgumentException(
            file + " has an encrypted key: decrypt it with `openssl pkey`");
      }
      Object key = block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block;
      if (key instanceof PrivateKeyInfo info) {
        try {
          return new JcaPEMKeyConverter()
              .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
              .getPrivateKey(info);
        } catch (IOException e) {
          throw new IllegalArgumentException(file + " has a kind of key that Java cannot use", e);
        }
      }
    }
    throw new IllegalArgumentException(file + " has no PEM private key");
  }

  private static List<Object> blocks(Path file) {
    List<Object> blocks = new ArrayList<>();
    String text = text(file);
    try (PEMParser parser = new PEMParser(new StringReader(text))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        blocks.add(block);
      }
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException(file + " is not valid PEM: " + e.getMessage(), e);
    }
    return blocks;
  }

  private static String text(Path file) {
    try (var in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new IllegalArgumentException(file + " is over 4 MiB, too large for a PEM file");
      }
      // Files joined with cat carry their byte order marks into the middle.
      return new String(bytes, UTF_8).replace("\uFEFF", "");
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException(file + " does not exist", e);
    } catch (AccessDeniedException e) {
      throw new IllegalArgumentException(file + " cannot be read: permission denied", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " cannot be read: " + e.getMessage(), e);
    }
  }
}
