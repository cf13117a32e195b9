package dev.rkshard.redis;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.model.cluster.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Where to dial for an address that a node announces, as behind NAT, Docker or a port forward. */
public record AddressMap(Map<Address, Address> addresses, Map<String, String> hosts) {
    public static final AddressMap NONE = new AddressMap(Map.of(), Map.of());

    /** Each rule is {@code HOST:PORT=HOST:PORT}, {@code HOST=HOST} or {@code *=HOST}; the last two keep the port. */
    public static AddressMap parse(List<String> rules) {
        Map<Address, Address> addresses = new HashMap<>();
        Map<String, String> hosts = new HashMap<>();
        for (String rule : rules) {
            String[] sides = rule.strip().split("\\s*=\\s*", -1);
            if (sides.length != 2 || hasPort(sides[0]) != hasPort(sides[1])) {
                throw Failure.usage("--map-address takes HOST:PORT=HOST:PORT, HOST=HOST or *=HOST, not '"
                        + Printable.of(rule) + "'.");
            }
            if (hasPort(sides[0])) {
                addresses.put(Address.parse(sides[0]), Address.parse(sides[1]));
            } else {
                String announced =
                        sides[0].equals("*") ? "*" : Address.parse(sides[0]).host();
                hosts.put(announced, Address.parse(sides[1]).host());
            }
        }
        return new AddressMap(addresses, hosts);
    }

    private static boolean hasPort(String side) {
        return side.matches(".*:\\d+");
    }

    public Address resolve(Address announced) {
        String host = hosts.getOrDefault(announced.host(), hosts.getOrDefault("*", announced.host()));
        return addresses.getOrDefault(announced, new Address(host, announced.port()));
    }
}
