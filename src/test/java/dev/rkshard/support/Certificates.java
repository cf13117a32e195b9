package dev.rkshard.support;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A throwaway authority, and a certificate that it signed for {@link #NAME}, as PEM files. */
public record Certificates(Path authority, Path certificate, Path key, Path traditionalKey) {
    public static final String NAME = "cache.test";

    public static Certificates create(Path folder)
            throws IOException, GeneralSecurityException, OperatorCreationException {
        Files.createDirectories(folder);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair authority = generator.generateKeyPair();
        KeyPair leaf = generator.generateKeyPair();
        JcaContentSignerBuilder signer = new JcaContentSignerBuilder("SHA256withRSA");
        return new Certificates(
                write(
                        folder.resolve("ca.pem"),
                        builder("authority", authority)
                                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                                .build(signer.build(authority.getPrivate()))),
                write(
                        folder.resolve("cert.pem"),
                        builder(NAME, leaf)
                                .addExtension(
                                        Extension.subjectAlternativeName,
                                        false,
                                        new GeneralNames(new GeneralName(GeneralName.dNSName, NAME)))
                                .build(signer.build(authority.getPrivate()))),
                write(folder.resolve("key.pem"), new JcaPKCS8Generator(leaf.getPrivate(), null).generate()),
                write(folder.resolve("rsa-key.pem"), leaf.getPrivate()));
    }

    private static X509v3CertificateBuilder builder(String name, KeyPair keys) {
        Instant now = Instant.now();
        return new JcaX509v3CertificateBuilder(
                new X500Name("CN=authority"),
                BigInteger.valueOf(name.length()),
                Date.from(now.minusSeconds(3600)),
                Date.from(now.plusSeconds(86_400)),
                new X500Name("CN=" + name),
                keys.getPublic());
    }

    private static Path write(Path file, Object item) throws IOException {
        try (JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            out.writeObject(item);
        }
        return file;
    }
}
