//! No answer allows more than its prompt said.

use proptest::collection;
use proptest::prelude::*;
use proptest::sample::select;

use super::Action::{Allow, Ask, Deny};
use super::*;
use crate::gate::offer::Offer;
use crate::gate::{Act, Feature, FileAction, Gesture, Risk, SiteAction};

const PATHS: [&str; 7] = [
    "/root/a.txt",
    "/root/Bank",
    "/root/Bank/pin.txt",
    "/root/Docs",
    "/root/Docs/a.txt",
    "/root/Docs/Old",
    "/root/Docs/Old/b.txt",
];
/// Each line, and whether it can read what is in `/root/Bank`.
const LINES: [(&str, bool); 14] = [
    ("cat a.txt", false),
    ("cat Bank/pin.txt", true),
    ("cat a.txt Bank/pin.txt", true),
    ("cat */pin.txt", true),
    ("cd Bank && cat pin.txt", true),
    ("ps | grep X", false),
    ("grep X Bank/pin.txt", true),
    ("grep -r X", true),
    ("grep -r X /root", true),
    ("echo hi", false),
    ("echo Bank/*", true),
    ("pm clear com.example.a", false),
    ("pm clear com.example.b", false),
    ("pm list packages", false),
];

fn call() -> impl Strategy<Value = Vec<Operation>> {
    use FileAction::{Purge, Read, Trash, TrashInside, Write};
    let file = (select(&[Read, Write, Trash, TrashInside, Purge][..]), select(&PATHS[..]))
        .prop_map(|(action, path)| vec![Operation::File { action, place: place(path) }]);
    let command = select(&LINES[..]).prop_map(|(line, _)| steps(line, RunAs::App));
    let actions = select(&[SiteAction::Visit, SiteAction::Script, SiteAction::Cookies][..]);
    let site = (select(&["a.example", "mail.a.example", "b.example"][..]), actions)
        .prop_map(|(host, action)| vec![Operation::Site { host: host.into(), action }]);
    let apps = || select(&["com.example.a", "com.example.b"][..]);
    let app = apps().prop_map(|app| vec![Operation::App { package: app.into(), sensitive: true }]);
    let act = (apps(), select(&[Risk::Pay, Risk::Erase, Risk::Grant, Risk::Send][..])).prop_map(
        |(app, risk)| vec![Operation::Act(Act { risk: Some(risk), ..Act::new(app, Gesture::Tap) })],
    );
    let features =
        [Feature::Forget, Feature::Remember, Feature::ReplaceMemory, Feature::EmptyTrash];
    let feature = select(features.to_vec()).prop_map(|feature| vec![feature.into()]);
    prop_oneof![4 => file, 4 => command, 1 => site, 1 => app, 1 => act, 1 => feature]
}

fn owners_rule() -> impl Strategy<Value = Rule> {
    (select(&PATHS[..]), select(&[Ask, Deny][..])).prop_map(|(path, action)| {
        Rule::new(Subject::Path { path: path.into(), switch: None }, action)
    })
}

/// What "always" stores for a call, under these rules.
fn always(rules: &[Rule], call: &[Operation]) -> Vec<Rule> {
    let evaluator = evaluator(&book(Ask, rules), &call[0]);
    let rulings = call.iter().map(|operation| (operation, evaluator.decide(operation)));
    let asks: Vec<_> = rulings.filter(|(_, ruling)| ruling.action == Ask).collect();
    Offer::new(&evaluator, &asks, false).rules
}

/// Whether the sentence that the owner read takes in the operation. It goes by that text alone.
fn says(sentence: &str, operation: &Operation) -> bool {
    let sentence = sentence.strip_prefix("client: ").unwrap();
    let within = |before: &str, after: &str| sentence.strip_prefix(before)?.strip_suffix(after);
    match operation {
        Operation::File { action, place } => match action {
            FileAction::Read => within("read files in ", ""),
            FileAction::Write => within("write files in ", ""),
            FileAction::Trash => within("move files in ", " to the trash")
                .filter(|folder| !place.is_folder || place.path != **folder),
            FileAction::TrashInside => within("move files in ", " to the trash"),
            FileAction::Purge => None,
        }
        .is_some_and(|folder| place.path.starts_with(folder)),
        Operation::Command(step) => {
            let words: Vec<_> = step.part.words.iter().map(|word| word.text.as_str()).collect();
            let exact = within("exactly `", "` as app, in /root");
            let prefix = within("commands that start with `", "` as app");
            exact.is_some_and(|text| text == step.job.line || text == words.join(" "))
                || prefix
                    .is_some_and(|prefix| words.starts_with(&Vec::from_iter(prefix.split(' '))))
        }
        Operation::Act(act) => {
            act.risk == Some(Risk::Send) && within("send, post or call in ", "") == Some(&act.app)
        }
        _ => sentence == operation.text(None).en,
    }
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn no_answer_allows_more_than_its_prompt_said(
        rules in collection::vec(owners_rule(), 0..3),
        answered in collection::vec(call(), 1..6),
        later in call(),
        for_the_task: bool,
    ) {
        let answers: Vec<_> = answered.iter().flat_map(|call| always(&rules, call)).collect();
        let before = evaluator(&book(Ask, rules.clone()), &later[0]);
        let after = match for_the_task {
            true => Evaluator { granted: Some(book(Ask, answers.clone())), ..before.clone() },
            false => evaluator(&book(Ask, [rules, answers.clone()].concat()), &later[0]),
        };
        let another = Evaluator { asker: Asker { client_id: "other".into(), ..asker() }, ..after.clone() };
        for operation in &later {
            let (was, is) = (before.decide(operation).action, after.decide(operation).action);
            prop_assert_eq!(another.decide(operation).action, was);
            if is != was {
                prop_assert_eq!((was, is), (Ask, Allow));
                prop_assert!(!operation.is_answered_once());
                let sentences: Vec<_> = answers.iter().map(|rule| rule.text(None).en).collect();
                prop_assert!(sentences.iter().any(|said| says(said, operation)), "{sentences:?}");
            }
        }
    }

    #[test]
    fn what_is_offered_spares_the_same_prompt(rules in collection::vec(owners_rule(), 0..3), call in call()) {
        let answers = always(&rules, &call);
        let is_offered = !answers.is_empty();
        let after = evaluator(&book(Ask, [rules, answers].concat()), &call[0]);
        prop_assert!(!is_offered || call.iter().all(|operation| after.decide(operation).action != Ask));
    }
}

#[test]
fn no_remembered_command_reaches_a_folder_that_is_denied_later() {
    let answers = LINES.iter().flat_map(|(line, _)| always(&[], &steps(line, RunAs::App)));
    let denial = Rule::new(Subject::Path { path: "/root/Bank".into(), switch: None }, Deny);
    let book = book(Ask, answers.chain([denial]).collect::<Vec<_>>());
    for (line, reads_bank) in LINES {
        assert_eq!(verdict(&book, line), Some(if reads_bank { Ask } else { Allow }), "{line}");
    }
}

#[test]
fn an_answer_does_not_outweigh_a_switch_that_denies() {
    let write = [Operation::File { action: FileAction::Write, place: place("/root/a.txt") }];
    assert_eq!(decide(&book(Ask, always(&[], &write)), &write[0]).action, Allow);
    assert_eq!(decide(&book(Deny, always(&[], &write)), &write[0]).action, Deny);
}

#[test]
fn a_clients_own_rule_holds_if_it_is_stricter_or_as_close() {
    let on =
        |path: &str, action| Rule::new(Subject::Path { path: path.into(), switch: None }, action);
    let own = |path, action| on(path, action).for_client("id", "client");
    let read = Operation::File { action: FileAction::Read, place: place("/root/Docs/a.txt") };
    for (rules, expected) in [
        ([on("/root/Docs", Allow), own("/", Deny)], Deny),
        ([on("/root/Docs", Deny), own("/", Allow)], Deny),
        ([on("/root/Docs", Deny), own("/root/Docs", Allow)], Allow),
        ([own("/root/Docs", Allow), own("/", Deny)], Allow),
        ([on("/", Allow), on("/", Deny).for_client("other", "other")], Allow),
    ] {
        assert_eq!(decide(&book(Ask, rules.clone()), &read).action, expected, "{rules:?}");
    }
}
