//! `device_gesture`.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::shortcuts::{Gesture, GestureKind};

use crate::screen::action::{Action, Basis, Motion, Spot, Target};
use crate::tools::device::act;
use crate::tools::{Call, Plan};

const DEFAULT_MS: i32 = 400;
const SHORTEST_MS: i32 = 30;
const LONGEST_MS: i32 = 5_000;

pub(super) async fn gesture(call: Call, args: Gesture) -> Result<Plan, Failure> {
    let milliseconds = args.duration_ms.unwrap_or(DEFAULT_MS).clamp(SHORTEST_MS, LONGEST_MS);
    let duration = Duration::from_millis(milliseconds.unsigned_abs().into());
    let on = target(args.target, [args.x, args.y], "`ref`, or `x` and `y`")?;
    let motion = match args.gesture {
        GestureKind::DoubleTap => Motion::DoubleTap,
        GestureKind::PinchIn => Motion::Pinch { spreads: false },
        GestureKind::PinchOut => Motion::Pinch { spreads: true },
        GestureKind::Drag => {
            let to =
                target(args.to_ref, [args.end_x, args.end_y], "`to_ref`, or `endX` and `endY`")?;
            Motion::Drag { to, duration }
        }
        GestureKind::Swipe => {
            let missing = || Failure::invalid("Give `direction`: the way that the finger moves.");
            Motion::Swipe { direction: args.direction.ok_or_else(missing)?, duration }
        }
        GestureKind::SetValue => {
            let percent = args.value.filter(|percent| (0..=100).contains(percent));
            Motion::SetValue(
                percent.ok_or_else(|| Failure::invalid("Give `value`, from 0 to 100."))?,
            )
        }
    };
    let gesture = Action::Gesture { target: on, motion };
    act(call, [gesture], Basis::Id(args.observation_id), args.step_summary)
}

fn target(name: Option<String>, point: [Option<i32>; 2], usage: &str) -> Result<Target, Failure> {
    let scaled = |value: Option<i32>| u32::try_from(value?).ok().filter(|&value| value <= 1000);
    match (name, point.map(scaled)) {
        (Some(name), _) => Ok(Target::Ref(name)),
        (None, [Some(x), Some(y)]) => Ok(Target::Spot(Spot::Scaled(x, y))),
        _ => Err(Failure::invalid(format!("Give {usage} from 0 to 1000."))),
    }
}
