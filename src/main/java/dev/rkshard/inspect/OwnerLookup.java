package dev.rkshard.inspect;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.library.Library;
import dev.rkshard.library.Recognition;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the library that owns one key without a scan, by asking for the keys that would stand beside it. */
public record OwnerLookup(Cluster cluster, List<Library> libraries, double maxLoadPercent) {
    public @Nullable Owner ownerOf(KeyId key, KeyType type) {
        List<KeyName> names =
                key.key().length() > KeyName.MAX_STORED ? List.of() : Recognition.companionsOf(libraries, key, type);
        List<KeySample> found = new ArrayList<>();
        try (KeyClient client = KeyClient.forReading(cluster, key.db(), maxLoadPercent)) {
            List<Reply> types = client.run(names.stream()
                    .map(name -> Request.on(name, ReadCommand.TYPE))
                    .toList());
            for (int i = 0; i < names.size(); i++) {
                String its = Printable.of(types.get(i).asText());
                if (!its.equals("none")) {
                    found.add(KeySample.of(new KeyId(key.db(), names.get(i)), new KeyType(its)));
                }
            }
        } catch (Failure refused) {
            // An ACL may allow only this key, or another master may be down. Its name is evidence still.
            found.clear();
        }
        return Recognition.owner(libraries, KeySample.of(key, type), found);
    }
}
