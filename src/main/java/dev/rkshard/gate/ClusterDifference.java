package dev.rkshard.gate;

/**
 * A sign that two reports are not of one cluster.
 *
 * @param likely false where one cluster could well have changed in this way
 */
public record ClusterDifference(String sign, boolean likely) {
    /** {@code subject} is plural, such as "The reports". */
    public String sentence(String subject) {
        return subject + (likely ? " seem to be" : " may be") + " of different clusters: " + sign + ".";
    }
}
