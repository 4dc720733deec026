//! An app that a test, the demo or a benchmark installs on the virtual phone.

use std::any::Any;
use std::collections::HashMap;
use std::fmt::Debug;

use super::Page;
use crate::phone::widget::Widget;

/// Each text field's content, by its hint.
pub type Fields = HashMap<&'static str, String>;

pub trait Program: Any + Debug + Send + Duplicate {
    fn label(&self) -> &'static str;

    /// The name of the activity in front, and its views in drawing order.
    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>);

    /// A view that [`Widget::sends`] this command was tapped.
    fn tap(&mut self, command: &str, fields: &mut Fields);

    /// Returns whether the app stays in front.
    fn back(&mut self) -> bool {
        false
    }

    /// Returns whether the app took the Enter key.
    fn enter(&mut self, _: &mut Fields) -> bool {
        false
    }

    fn drag(&mut self, _from: [i32; 2], _to: [i32; 2]) {}

    /// Time passes with every read of the screen.
    fn tick(&mut self) {}

    fn take_toast(&mut self) -> Option<String> {
        None
    }

    fn declares(&self) -> &'static [&'static str] {
        &[]
    }
}

/// `Clone` for a boxed program.
pub trait Duplicate {
    fn duplicate(&self) -> Box<dyn Program>;
}

impl<P: Program + Clone> Duplicate for P {
    fn duplicate(&self) -> Box<dyn Program> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Program> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}
