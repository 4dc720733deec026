//! The virtual phone's views.

use super::apps::Tap;

/// Left, top, right and bottom.
pub type Bounds = [i32; 4];

#[derive(Clone, Debug, Default)]
pub struct Widget {
    pub(super) class: String,
    pub(super) id: String,
    pub(super) text: String,
    pub(super) desc: String,
    pub(super) hint: String,
    pub(super) bounds: Bounds,
    /// The names of the attributes that are true, as a dump spells them.
    pub(super) flags: Vec<String>,
    pub(super) tap: Option<Tap>,
    /// Its place in its parent's drawing order, from 1. It is 0 where a recording does not tell.
    pub(super) order: usize,
    /// A slider's least, greatest and current value.
    pub(super) range: Option<[f64; 3]>,
    pub(super) children: Vec<Widget>,
}

impl Widget {
    pub fn new(class: &str, bounds: Bounds) -> Self {
        let class =
            if class.contains('.') { class.to_owned() } else { format!("android.widget.{class}") };
        Self { class, bounds, flags: vec!["enabled".into()], ..Self::default() }
    }

    pub fn label(text: &str, bounds: Bounds) -> Self {
        Self::new("TextView", bounds).text(text)
    }

    pub fn text(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn desc(self, desc: &str) -> Self {
        Self { desc: desc.into(), ..self }
    }

    pub fn id(self, name: &str) -> Self {
        Self { id: format!("android:id/{name}"), ..self }
    }

    pub fn flag(mut self, name: &str, set: bool) -> Self {
        self.flags.extend(set.then(|| name.to_owned()));
        self
    }

    pub(super) fn on_tap(self, tap: Tap) -> Self {
        Self { tap: Some(tap), ..self }.flag("clickable", true).flag("focusable", true)
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Widget>) -> Self {
        for child in children {
            self.children.push(Self { order: self.children.len() + 1, ..child });
        }
        self
    }

    /// Makes it clickable. A tap hands `command` to the app's [`Program`](super::apps::Program).
    pub fn sends(self, command: &str) -> Self {
        self.on_tap(Tap::Command(command.into()))
    }

    /// Makes it a slider. A tap hands the new percentage to the app's program.
    pub fn sliding(self, percent: i32, margin: i32) -> Self {
        Self { range: Some([0.0, 100.0, percent.into()]), tap: Some(Tap::Slide(margin)), ..self }
    }

    /// Lists its children from the top left, as Android does whatever their drawing order.
    pub fn listing_by_position(mut self) -> Self {
        self.children.sort_by_key(|child| (child.bounds[1], child.bounds[0]));
        self
    }

    /// What a tap does, by `ViewGroup.dispatchTouchEvent`: the children under the finger are tried
    /// from the last drawn to the first, and then the view itself.
    pub(super) fn tapped(&self, x: i32, y: i32) -> Option<Tap> {
        let mut under: Vec<_> = self.children.iter().filter(|child| child.contains(x, y)).collect();
        under.sort_by_key(|child| child.order);
        under.into_iter().rev().find_map(|child| child.tapped(x, y)).or_else(|| self.own_tap(x))
    }

    fn own_tap(&self, x: i32) -> Option<Tap> {
        let Some(Tap::Slide(margin)) = self.tap else { return self.tap.clone() };
        let (start, end) = (self.bounds[0] + margin, self.bounds[2] - margin);
        let percent = f64::from(x - start) * 100.0 / f64::from(end - start);
        Some(Tap::Command(format!("{:.0}", percent.clamp(0.0, 100.0))))
    }

    pub(super) fn is(&self, flag: &str) -> bool {
        self.flags.iter().any(|name| name == flag)
    }

    pub(super) fn contains(&self, x: i32, y: i32) -> bool {
        let [left, top, right, bottom] = self.bounds;
        (left..right).contains(&x) && (top..bottom).contains(&y)
    }

    /// Each widget with its depth, parents first.
    pub(super) fn walk(&self) -> Vec<(usize, &Self)> {
        let below = self.children.iter().flat_map(Self::walk).map(|(depth, it)| (depth + 1, it));
        [(0, self)].into_iter().chain(below).collect()
    }
}

/// The active window.
#[derive(Clone, Debug)]
pub(super) struct Screen {
    pub(super) width: i32,
    pub(super) height: i32,
    pub(super) package: String,
    /// The activity's class, or a dialog's title.
    pub(super) title: String,
    pub(super) root: Widget,
    /// A replayed screen's dump, byte for byte.
    pub(super) recording: Option<Vec<u8>>,
    /// What a self-drawn app paints, which no tree shows.
    pub(super) painted: Vec<Widget>,
}

impl Screen {
    /// What a tap at this pixel does.
    pub(super) fn tapped(&self, x: i32, y: i32) -> Option<Tap> {
        let layers = self.painted.iter().chain([&self.root]);
        layers.filter(|layer| layer.contains(x, y)).find_map(|layer| layer.tapped(x, y))
    }
}
