//! The `ui` tools that give the screen input.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::ui::{self, Input, Launch, LaunchAction, Swipe, Tap};

use super::reading;
use crate::screen::Selector;
use crate::screen::action::{Action, Basis, Spot, Target, Typing};
use crate::screen::driver::Key;
use crate::screen::tree::Point;
use crate::tools::device::act;
use crate::tools::{Call, Plan};

const MAX_DISTANCE: i32 = 20_000;

pub(super) async fn tap(call: Call, args: Tap) -> Result<Plan, Failure> {
    let (target, basis, note) = match (args.x, args.y) {
        (Some(x), Some(y)) => (Target::Spot(pixel(x, y)), Basis::Latest, format!("{x},{y}")),
        _ => {
            let index = args.index.and_then(|index| index.try_into().ok());
            let selector = Selector::new([args.text, args.desc, args.id], index)
                .map_err(|_| Failure::invalid("Give `x` and `y`, or `text`, `desc` or `id`."))?
                .narrowed(args.beside, args.partial);
            let note = selector.to_string();
            (Target::Match(selector), Basis::Live, note)
        }
    };
    let long = args.long_press.unwrap_or_default();
    act(call, [Action::Tap { target, long }], basis, note)
}

pub(super) async fn swipe(call: Call, args: Swipe) -> Result<Plan, Failure> {
    let duration = Duration::from_millis(args.duration_ms);
    let (swipe, basis) = match ([args.x1, args.y1, args.x2, args.y2], args.direction) {
        ([Some(x1), Some(y1), Some(x2), Some(y2)], _) => {
            (Action::Swipe { from: pixel(x1, y1), to: pixel(x2, y2), duration }, Basis::Latest)
        }
        (_, Some(direction)) => {
            let [x, y] = [args.from_x, args.from_y]
                .map(|start| start.map(|pixel| pixel.clamp(0, MAX_DISTANCE)));
            let distance =
                args.distance.filter(|&pixels| pixels > 0).map(|pixels| pixels.min(MAX_DISTANCE));
            let basis = if x.or(y).is_some() { Basis::Latest } else { Basis::Live };
            (Action::Flick { direction, x, y, distance, duration }, basis)
        }
        _ => return Err(Failure::invalid("Give `direction`, or all of x1, y1, x2 and y2.")),
    };
    act(call, vec![swipe; args.repeat], basis, String::new())
}

pub(super) async fn input(call: Call, args: Input) -> Result<Plan, Failure> {
    let (clear, submit) = (args.clear.unwrap_or_default(), args.submit.unwrap_or_default());
    let typing = Typing::new(args.text, None, clear, submit)?;
    act(call, [Action::Type(typing)], Basis::Live, String::new())
}

pub(super) async fn key(call: Call, args: ui::Key) -> Result<Plan, Failure> {
    let key = Key::named(&args.key)?;
    act(call, vec![Action::Press(key); args.repeat], Basis::Live, String::new())
}

pub(super) async fn launch(call: Call, args: Launch) -> Result<Plan, Failure> {
    match (args.action, args.package) {
        (LaunchAction::App, Some(name)) => {
            act(call, [Action::Launch(name)], Basis::Live, String::new())
        }
        (LaunchAction::App, None) => Err(Failure::invalid("Give `package`.")),
        (LaunchAction::Home, _) => {
            act(call, [Action::Press(Key::HOME)], Basis::Live, String::new())
        }
        (LaunchAction::Current, _) => reading::current_app(call),
        (LaunchAction::List, _) => reading::apps(call),
    }
}

fn pixel(x: i32, y: i32) -> Spot {
    Spot::Pixel(Point { x, y })
}
