//! One routine against 200 seeded changes of its app.

use std::sync::atomic::{AtomicU64, Ordering};

use huahua_e2e::harness::{Agent, Client, Driver, Rig};
use huahua_e2e::phone::Fault;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::cafe::{CAFE, Cafe, Stage};
use super::{cafe, order, reset, rig_with_routine};

const SEEDS: u64 = 200;
/// A run is mostly waiting, so several phones share the seeds.
const PHONES: usize = 10;
const ORDER: [&str; 3] = ["Mocha", "Medium", "Bob"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    Finished,
    /// It stopped at a dialog, and finished once that was dismissed.
    WentOn,
    /// One of its controls was renamed, removed or doubled.
    StoppedRightly,
    StoppedNeedlessly,
}

#[test]
fn over_200_changed_layouts_it_finishes_or_stops_before_a_wrong_tap() {
    let next = AtomicU64::new(0);
    let work = || {
        let (rig, client) = rig_with_routine(Driver::Bridge);
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        seeds
            .take_while(|seed| *seed < SEEDS)
            .map(|seed| (seed, play(&rig, &client, seed)))
            .collect()
    };
    let endings: Vec<(u64, Ending)> = std::thread::scope(|scope| {
        let phones: Vec<_> = (0..PHONES).map(|_| scope.spawn(work)).collect();
        phones.into_iter().flat_map(|phone| -> Vec<_> { phone.join().unwrap() }).collect()
    });
    let seeds =
        |wanted| endings.iter().filter(move |(_, ending)| *ending == wanted).map(|(seed, _)| seed);
    let [finished, went_on, rightly] = [Ending::Finished, Ending::WentOn, Ending::StoppedRightly]
        .map(|ending| seeds(ending).count());
    let needless: Vec<_> = seeds(Ending::StoppedNeedlessly).collect();
    println!(
        "{finished} finished, {went_on} after a dialog, {rightly} rightly stopped, and {needless:?}"
    );
    assert!(finished >= 100 && went_on >= 10 && rightly >= 10, "the changes are too one-sided");
    assert!(needless.len() * 20 <= finished + needless.len(), "stopped at the seeds {needless:?}");
}

fn play(rig: &Rig, client: &dyn Client, seed: u64) -> Ending {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &key));
    let (mut app, is_turned) = (rearranged(&mut dice), dice.one_in(4));
    let is_broken = dice.one_in(7);
    if is_broken {
        break_a_control(&mut app, &mut dice);
    }
    let pay = format!("Pay ${}.50", app.price);
    let right_taps = ["Mocha", "Medium", "Oat milk", "Next", "Next", &pay];
    let right_taps: Vec<_> =
        right_taps.into_iter().filter(|tap| !app.oat_milk || *tap != "Oat milk").collect();
    let (mut has_dialog, was_open) = (app.dialog_at.is_some(), app.stage != Stage::Menu);
    rig.phone.set(Fault::Rotated, is_turned);
    reset(rig, app);
    if was_open {
        rig.phone.state().apps.open(CAFE);
    }

    let mut agent = Agent::start(client, "A mocha");
    let (mut reply, mut ending) = (order(client, ORDER, None), Ending::Finished);
    while let Some(step) = reply.json()["stopped_at_step"].as_u64() {
        if reply.rows().contains("Not now") && std::mem::take(&mut has_dialog) {
            agent.observe().ok();
            agent.tap("Not now").ok();
            ending = Ending::WentOn;
        } else if reply.code() != "TIMEOUT" {
            ending = if is_broken { Ending::StoppedRightly } else { Ending::StoppedNeedlessly };
            break;
        }
        reply = order(client, ORDER, Some(step));
    }
    let Cafe { mut taps, orders, .. } = cafe(rig);
    taps.retain(|tap| tap != "Not now");
    let story = format!("seed {seed}: {taps:?}, {orders:?}, {}", reply.text());
    assert!(taps.len() <= right_taps.len() && taps == right_taps[..taps.len()], "{story}");
    if matches!(ending, Ending::Finished | Ending::WentOn) {
        assert!(!is_broken && orders == ["Medium oat Mocha for Bob"], "{story}");
    } else {
        assert!(orders.is_empty(), "{story}");
        if !is_broken {
            println!("{story}");
        }
    }
    ending
}

/// Changes that leave the routine's controls in place.
fn rearranged(dice: &mut Dice) -> Cafe {
    let mut app = Cafe::new();
    for title in ["Iced Mocha", "Mocha latte", "Mocha 2", "Mochaccino", "No Mocha", "Tea"] {
        if dice.one_in(2) {
            app.menu.push((title.into(), "Mocha".into()));
        }
    }
    for (title, summary) in &mut app.menu {
        if dice.one_in(3) {
            *summary = format!("{} left", dice.below(9));
        }
        if title != "Mocha" && dice.one_in(5) {
            *title += " deluxe";
        }
    }
    app.sizes.extend(dice.one_in(2).then(|| "Medium plus".into()));
    dice.shuffle(&mut app.menu);
    dice.shuffle(&mut app.sizes);
    let banners = ["Next week's offers", "Pay later", "Oat milk facts"];
    app.banners.extend(dice.one_in(2).then(|| banners[dice.below(3)].into()));
    app.price = 3 + dice.below(20) as u32;
    app.oat_milk = dice.one_in(4);
    if dice.one_in(3) {
        app.lag = (2 + dice.below(4) as u32, dice.one_in(2));
    }
    let stages = [Stage::Menu, Stage::Size, Stage::Options, Stage::Extras, Stage::Review];
    if dice.one_in(8) {
        app.dialog_at = Some(stages[dice.below(5)]);
    } else if dice.one_in(8) {
        app.stage = stages[dice.below(5)];
    }
    app
}

fn break_a_control(app: &mut Cafe, dice: &mut Dice) {
    let mocha = app.menu.iter().position(|(title, _)| title == "Mocha").unwrap();
    match dice.below(5) {
        0 => app.menu[mocha].0 = "Mocha classic".into(),
        1 => _ = app.menu.remove(mocha),
        2 => app.sizes.retain(|size| size != "Medium"),
        3 => app.next = "Next: pay".into(),
        _ => app.banners = vec!["Next".into()],
    }
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }
}
