//! Puts values into a command, so that each stays the text that it is.
//!
//! How a value has to be escaped depends on what is around its placeholder: quotes, backticks, an
//! inner `sh -c`. So each way of escaping is tried, and the gate's parser says which leaves
//! the command's parts as they were, with the value in its word.

use std::collections::{HashMap, HashSet};

use huahua_protocol::{Text, say, secret};

use crate::gate::command::{self, CommandPart, MAX_LINE_BYTES, PartKind};

const MAX_PLACEHOLDERS: usize = 200;
/// How many shells, or backticks, may read a value on its way.
const MAX_LAYERS: u32 = 3;
/// For a value that stands bare, in single quotes, in double quotes and in backticks.
const ESCAPES: [fn(&str) -> String; 4] = [
    |text| format!("'{}'", text.replace('\'', r"'\''")),
    |text| text.replace('\'', r"'\''"),
    |text| backslashed(text, &['\\', '"', '$', '`']),
    |text| backslashed(text, &['\\', '$', '`']),
];

enum Piece<'a> {
    Text(&'a str),
    Placeholder { name: &'a str, raw: bool },
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn check(template: &str, declared: &HashSet<&str>) -> Result<(), Text> {
    let names = pieces(template).into_iter().filter_map(|piece| match piece {
        Piece::Placeholder { name, .. } => Some(name),
        Piece::Text(_) => None,
    });
    let names: Vec<_> = names.collect();
    match names.iter().find(|name| !declared.contains(*name)) {
        Some(name) => Err(say!(
            "The command has {{{{{name}}}}}, so `params` needs {name} too.",
            "命令里用到了 {{{{{name}}}}}，请添加名为 {name} 的参数。"
        )),
        None if names.len() > MAX_PLACEHOLDERS => Err(say!(
            "A command has {MAX_PLACEHOLDERS} placeholders at most.",
            "一条命令最多引用参数 {MAX_PLACEHOLDERS} 次。"
        )),
        None => Ok(()),
    }
}

pub(crate) fn render(template: &str, values: &HashMap<&str, String>) -> Result<String, String> {
    let too_long = || format!("With these values the command is over {MAX_LINE_BYTES} bytes.");
    let (mut line, mut marks, nonce) = (String::new(), Vec::new(), secret::id());
    for piece in pieces(template) {
        match piece {
            Piece::Text(text) => line.push_str(text),
            Piece::Placeholder { name, raw } => {
                let value = values.get(name).map_or("", String::as_str);
                if value.contains('\0') {
                    return Err(format!("`{name}` holds a NUL, which no command can take."));
                }
                let mark = format!("{nonce}{}x", marks.len());
                line.push_str(if raw { value } else { &mark });
                marks.extend((!raw).then_some((mark, name, value)));
            }
        }
        if line.len() > MAX_LINE_BYTES {
            return Err(too_long());
        }
    }
    for (mark, name, value) in marks {
        if line.len() + value.len() > MAX_LINE_BYTES {
            return Err(too_long());
        }
        line = filled(&line, &mark, value).ok_or_else(|| {
            format!(
                "Where the command has `{name}`, a value cannot be quoted safely. Use only letters, \
                 digits and -_./:,@%+ in it, or change the tool's command."
            )
        })?;
    }
    Ok(line)
}

/// The line with the value in place of the mark.
fn filled(line: &str, mark: &str, value: &str) -> Option<String> {
    let before = command::parts(line);
    let ways =
        (1..=MAX_LAYERS).flat_map(|layers| (0..4_usize.pow(layers)).map(move |way| (layers, way)));
    let mut lines = ways.map(|(layers, way)| {
        let escapes = (0..layers).map(|layer| ESCAPES[way / 4_usize.pow(layer) % 4]);
        line.replace(mark, &escapes.fold(value.to_owned(), |text, escape| escape(&text)))
    });
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "-_./:,@%+".contains(c));
    let last =
        before.iter().rposition(|part| part.words.iter().any(|word| word.text.contains(mark)));
    // A script that the parser gave up on may hold the mark anywhere.
    let can_tell = last.is_some_and(|last| {
        !before[last].takes_script()
            || !before[last..].iter().any(|part| matches!(part.kind, PartKind::Unreadable(_)))
    });
    let checked = can_tell
        .then(|| lines.find(|line| only_fills(&before, &command::parts(line), mark, value)));
    checked.flatten().or_else(|| is_plain.then(|| line.replace(mark, value)))
}

/// Whether nothing has changed but that the mark has become the value. Where a wrapper hands a
/// word on, the last to get it counts.
fn only_fills(before: &[CommandPart], after: &[CommandPart], mark: &str, value: &str) -> bool {
    let shape = |part: &CommandPart| (part.kind, part.words.len());
    if !before.iter().map(shape).eq(after.iter().map(shape)) {
        return false;
    }
    let words = |parts| <[CommandPart]>::iter(parts).flat_map(|part| &part.words);
    let (marked, others): (Vec<_>, Vec<_>) =
        words(before).zip(words(after)).partition(|(old, _)| old.text.contains(mark));
    others.iter().all(|(old, new)| old == new)
        && marked.iter().all(|(old, new)| old.fixed == new.fixed)
        && marked.last().is_some_and(|(old, new)| old.text.replace(mark, value) == new.text)
}

/// Braces around anything but a name are text, as in `awk '{{print $1}}'`.
fn pieces(mut template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = template.find("{{") {
        let found = template[start + 2..].split_once("}}").and_then(|(inside, rest)| {
            let (name, mode) = inside
                .split_once(':')
                .map_or((inside, None), |(name, mode)| (name, Some(mode.trim())));
            (is_name(name.trim()) && matches!(mode, None | Some("raw")))
                .then(|| (Piece::Placeholder { name: name.trim(), raw: mode.is_some() }, rest))
        });
        pieces.push(Piece::Text(&template[..start]));
        let (piece, rest) = found.unwrap_or((Piece::Text("{"), &template[start + 1..]));
        pieces.push(piece);
        template = rest;
    }
    pieces.push(Piece::Text(template));
    pieces
}

fn backslashed(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|c| special.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each prints the value between angle brackets, and would print more if it fell apart.
    const TEMPLATES: [&str; 11] = [
        "printf '<%s>' {{v}}",
        "printf '<%s>' '{{v}}'",
        "printf '<%s>' \"{{ v }}\"",
        "printf %s \"<{{v}}\"'>' # it's done",
        "x={{v}}; printf '<%s>' \"$x\"",
        "printf %s \"$(printf '<%s>' \"{{v}}\")\"",
        "x=`printf '<%s>' {{v}}`; printf %s \"$x\"",
        "sh -c 'printf \"<%s>\" {{v}}'",
        "env sh -c \"printf '<%s>' '{{v}}'\"",
        "eval printf \"'<%s>'\" {{v}}",
        "case a in a) printf '<%s>' {{v}};; esac",
    ];

    fn rendered(template: &str, value: &str) -> Result<String, String> {
        render(template, &[("v", value.to_owned())].into())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_real_shell_gets_the_value_as_one_word(value in r#"([ \t'"\\$`;&|()*#~{}a文]|\{\{v\}\}|\$\(printf x\)|x\n){0,10}"#) {
            for template in TEMPLATES {
                let line = rendered(template, &value).unwrap();
                let output = Command::new("sh").args(["-c", &line]).output().unwrap();
                prop_assert_eq!(String::from_utf8_lossy(&output.stdout), format!("<{value}>"), "{}", line);
            }
        }
    }

    #[test]
    fn where_nothing_can_be_quoted_only_plain_values_go() {
        for template in
            ["echo $(( {{v}} + 1 ))", "cat <<E\n{{v}}\nE", "echo ${x:-{{v}}}", "# {{v}}"]
        {
            assert_eq!(rendered(template, "41").unwrap(), template.replace("{{v}}", "41"));
            assert!(
                rendered(template, "1\n$(id)").unwrap_err().contains("quoted safely"),
                "{template}"
            );
        }
    }

    #[test]
    fn raw_values_and_other_braces_stay_as_they_are() {
        assert_eq!(
            rendered("ls {{ v : raw }} {{.Id}} {{{v}}}", "-l a").unwrap(),
            "ls -l a {{.Id}} {'-l a'}"
        );
    }
}
