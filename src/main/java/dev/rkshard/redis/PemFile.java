package dev.rkshard.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** The certificates and keys in a PEM file. */
final class PemFile {
    private static final int MAX_BYTES = 4 << 20;

    private final Path file;
    private final List<Object> items;

    private PemFile(Path file, List<Object> items) {
        this.file = file;
        this.items = items;
    }

    static PemFile read(Path file) {
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
        if (content.length > MAX_BYTES) {
            throw Failure.usage(file + " is over 4 MiB, too large for a PEM file.");
        }
        String text = new String(content, ISO_8859_1)
                .replaceAll("[^\\p{ASCII}]", "")
                .lines()
                .map(String::strip)
                .collect(Collectors.joining("\n"));
        List<Object> items = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
                items.add(item);
            }
        } catch (IOException | RuntimeException e) {
            throw new Failure(ExitCode.USAGE, file + " is damaged: a PEM block in it is cut short or is not valid.", e);
        }
        return new PemFile(file, items);
    }

    List<byte[]> certificates() {
        List<byte[]> certificates = new ArrayList<>();
        for (Object item : items) {
            if (item instanceof X509CertificateHolder certificate) {
                try {
                    certificates.add(certificate.getEncoded());
                } catch (IOException e) {
                    throw Failure.file("read", file, e);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw Failure.usage(file + " holds no PEM certificate (-----BEGIN CERTIFICATE-----).");
        }
        return certificates;
    }

    PrivateKey privateKey() throws IOException {
        for (Object item : items) {
            if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item) instanceof PrivateKeyInfo key) {
                return new JcaPEMKeyConverter().getPrivateKey(key);
            }
        }
        throw Failure.usage(
                file + " holds no unencrypted PEM private key. If it has a passphrase, remove that with openssl pkey.");
    }
}
