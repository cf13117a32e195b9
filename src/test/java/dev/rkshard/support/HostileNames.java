package dev.rkshard.support;

import dev.rkshard.model.keys.KeyName;
import java.util.List;

/** Key names that would act on a terminal, page, table, spreadsheet or shell if they were written as they are. */
public final class HostileNames {
    public static final List<String> ALL = List.of(
            "</script><img src=x onerror=document.title='owned'>",
            "<!--<script>",
            "\"><svg onload=document.title='owned'>&amp;",
            "\033[2J\033]0;owned\007red\u009b31m",
            "line\nbreak\r\n# heading",
            "flip\u202egnp.exe",
            "a|b\\|c`d``e",
            "`touch owned`",
            "$(touch owned); touch owned",
            "it's \"quoted\" !! ~ * {a,b}",
            "[link](http://example.invalid) **bold** @octocat :smile:",
            "=1+1",
            "+MAX(1)",
            "-MIN(2)+3",
            "@SUM(1,2)",
            " =1+1",
            "\t=1+1",
            "x;=1+1",
            "--yes",
            "{{page.verdict}}",
            "购物车：一",
            "long $(touch owned) '".repeat(12));

    private HostileNames() {}

    /** Makes each name a hash that is big under {@link #LIMIT}. */
    public static TestCluster load() {
        TestCluster cluster = TestCluster.shared();
        cluster.load(ALL.size(), i -> List.of("HSET", ALL.get(i), "a", 1, "b", 2));
        return cluster;
    }

    public static final List<String> LIMIT = List.of("--max-hash-fields", "1");

    /** The names in their text form. */
    public static List<String> texts() {
        return ALL.stream().map(name -> KeyName.utf8(name).toString()).toList();
    }
}
