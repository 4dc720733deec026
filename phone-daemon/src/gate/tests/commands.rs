//! Command rules, by example.

use super::Action::{Allow, Ask, Deny};
use super::Match::{Contains, Exact, Prefix, Regex};
use super::*;
use crate::gate::masked;
use crate::gate::offer::Offer;

/// `lines` has one case a row, with `⏎` for a line end.
#[track_caller]
fn expect(book: &Rulebook, action: Action, lines: &str) {
    for line in lines.lines().map(|line| line.trim().replace('⏎', "\n")) {
        assert_eq!(verdict(book, &line), Some(action), "{line}: {:#?}", judged(book, &line));
    }
}

#[test]
fn nothing_rides_on_an_allowed_command() {
    let book = book(Ask, [command_rule(Allow, Prefix, "pm list packages")]);
    expect(
        &book,
        Allow,
        r#"pm list packages
        pm  "list" pack\ages -3 'a; b' "$USER" # ; reboot
        pm list packages 2>&1; pm list packages 2>/dev/null
        if pm list packages; then (pm list packages | pm list packages); fi
        pm list \⏎packages $(pm list packages)"#,
    );
    expect(
        &book,
        Ask,
        r#"pm list packagesx
        pm list
        pm list $X
        pm list packages & id
        pm list packages || id
        pm list packages "$(id)"
        pm list packages "`id`"
        pm list packages ${x:-$(id)}
        pm list packages $((x))
        pm list packages <(id)
        pm list packages >/dev/null
        pm list packages 2>log
        pm list packages <in
        pm list packages <<E⏎$(id)⏎E
        pm list packages #⏎id
        pm list packages a#; id
        pm list packages "$\⏎(id)"
        pm list packages $'\''; id #'
        pm list packages 'open
        /data/local/tmp/pm list packages
        PM list packages
        PATH=/data/local/tmp pm list packages
        for PATH in /data/local/tmp; do pm list packages; done
        pm() { id; }; pm list packages
        env pm list packages
        sh -c 'pm list packages'
        su -c 'pm list packages'"#,
    );
}

#[test]
fn an_allowed_wrapper_allows_nothing_inside_it() {
    let names = ["env", "sh", "xargs", "su", "find", "export", "eval", "timeout", "test", "id"];
    let book = book(Ask, names.map(|name| command_rule(Allow, Prefix, name)));
    expect(
        &book,
        Allow,
        "env id\ntimeout -s 9 5 sh -ec 'id; id'\nid | xargs id\nfind . -exec id {} +",
    );
    expect(
        &book,
        Ask,
        r#"env reboot
        env LD_PRELOAD=x id
        env -S reboot
        sh -c 'id; reboot'
        sh -c "id $X"
        id | sh
        sh script
        id | xargs sh -c
        su -c id
        export PATH=.
        test 'a[$(reboot)]' -eq 1
        find . -exec id {} + -exec reboot \;"#,
    );
}

#[test]
fn no_spelling_dodges_a_deny() {
    let denied = ["reboot", "pm uninstall", "rm -rf", "LD_PRELOAD="];
    let book = book(Allow, denied.map(|command| command_rule(Deny, Prefix, command)));
    expect(
        &book,
        Deny,
        r#"id; reboot now
        /system/bin/reboot
        re"bo"'o'\t
        REBOOT
        X=1 >out reboot
        ! { reboot; }
        echo "$(echo `reboot`)"
        env -i X=1 nice -n 5 nohup toybox reboot
        sh -c "sh -c 'reboot'"
        su -c reboot
        eval re'boot'
        trap reboot EXIT
        echo | xargs -n1 reboot
        find / -exec reboot \;
        case a in a) reboot;; esac
        cat <<'E'⏎text⏎E⏎reboot
        cmd package uninstall app
        export LD_PRELOAD=x"#,
    );
    expect(
        &book,
        Ask,
        r#"$X
        reb??t
        {reboot,now}
        $(echo reboot)
        echo reboot | sh
        . ./script
        alias x=reboot
        pm --user 0 uninstall app
        pm $X app
        cmd $X uninstall app
        echo uninstall | xargs pm
        id &>log reboot
        RANDOM='a[$(reboot)]'
        rm -f -r x
        env --unknown x reboot"#,
    );
    expect(
        &book,
        Allow,
        "echo reboot\npm list packages\nrm -f x\nls $X *\ncat <<'E'⏎reboot $(reboot)⏎E",
    );
}

#[test]
fn the_closest_rule_counts_and_any_deny_wins() {
    let book = book(
        Deny,
        [
            command_rule(Ask, Prefix, "git"),
            command_rule(Allow, Prefix, "git log"),
            command_rule(Ask, Contains, "--output"),
            command_rule(Allow, Exact, "git push secret"),
            command_rule(Deny, Regex, "^git .*SECRET"),
            command_rule(Allow, Regex, "^ls( -l)?$"),
            command_rule(Allow, Exact, "id | wc -l"),
            command_rule(Allow, Prefix, "sh /sdcard/backup.sh"),
        ],
    );
    expect(&book, Allow, "git log -3\nls -l; ls\nid | wc -l\nsh /sdcard/backup.sh");
    expect(&book, Ask, "git push\ngit log --output=x");
    expect(&book, Deny, "git push secret\n/bin/git log secret\nls -la\nid\n$X");
}

#[test]
fn a_rule_covers_only_its_identity() {
    let book = book(Ask, [command_rule(Allow, Prefix, "id"), command_rule(Allow, Exact, "id; id")]);
    for step in ["id", "id; id"].into_iter().flat_map(|line| steps(line, RunAs::Root)) {
        assert_eq!(decide(&book, &step).action, Ask);
    }
}

#[test]
fn always_remembers_the_narrowest_useful_thing_and_then_holds() {
    for (line, expected) in [
        ("pm list packages -3 | grep -i x", "Prefix pm list, Exact grep -i x"),
        ("cmd package list packages", "Prefix cmd package list"),
        ("pm --user 0 list", "Exact pm --user 0 list"),
        ("cat a.txt", "Exact cat a.txt"),
        ("pm clear com.example.a", "Exact pm clear com.example.a"),
        ("cd Docs && cat a.txt", "Exact cd Docs && cat a.txt"),
        ("rm old", "Exact rm old"),
        ("X=1 timeout 5 ls /", "Exact X=1 timeout 5 ls /"),
        ("id >'a b'", "Exact > 'a b', Prefix id"),
        ("rm *.tmp; id", "Exact rm *.tmp; id"),
        ("id | sh", "Exact id | sh"),
    ] {
        let rulings = judged(&book(Ask, []), line);
        let asks: Vec<_> = rulings.iter().map(|(step, ruling)| (step, ruling.clone())).collect();
        let rules = Offer::new(&evaluator(&book(Ask, []), asks[0].0), &asks, false).rules;
        let stored = rules.iter().map(|rule| match &rule.subject {
            Subject::Command { command, kind, .. } => format!("{kind:?} {command}"),
            other => format!("{other:?}"),
        });
        assert_eq!(stored.collect::<Vec<_>>().join(", "), expected);
        expect(&book(Ask, rules), Allow, line);
    }
}

#[test]
fn huge_and_deep_lines_ask() {
    let book = book(Ask, ["id", "env", "eval"].map(|name| command_rule(Allow, Prefix, name)));
    for piece in ["id $(", "( ", "env ", "eval ", "id;", "id \"$(id \""] {
        assert_eq!(verdict(&book, &(piece.repeat(5_000) + "id")), Some(Ask), "{piece}");
    }
}

#[test]
fn credentials_are_masked() {
    for token in ["a".repeat(43), "-".repeat(43), format!("{}_", "Z".repeat(42))] {
        assert_eq!(masked(&format!("x {token} {token}")), "x … …");
    }
    let line = "curl -H 'Authorization: Bearer abc' h/?token=def&x=1 PASSWORD=ghi";
    assert_eq!(masked(line), "curl -H 'Authorization: Bearer …' h/?token=…&x=1 PASSWORD=…");
    assert_eq!(masked(&"0".repeat(64)), "0".repeat(64));
}
