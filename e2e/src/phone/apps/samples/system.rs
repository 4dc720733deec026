//! Two pages that are Android's own.

use crate::phone::apps::{Fields, Page, Program};
use crate::phone::widget::Widget;

pub const PERMISSIONS: &str = "com.android.permissioncontroller";
pub const RESET: &str = "com.example.reset";

/// It is in Finnish, for which there is no list of words, so only its ids tell what it does.
#[derive(Clone, Debug, Default)]
pub struct PermissionDialog {
    pub is_granted: Option<bool>,
}

impl Program for PermissionDialog {
    fn label(&self) -> &'static str {
        "Permissions"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let named = |id: &str, widget| Widget { id: format!("{PERMISSIONS}:id/{id}"), ..widget };
        let views = vec![
            named(
                "permission_message",
                Widget::label("Saako Notes käyttää yhteystietojasi?", page.slot(3)),
            ),
            named("permission_allow_button", page.command(4, "Salli")),
            named("permission_deny_button", page.command(5, "Älä salli")),
        ];
        ("GrantPermissionsActivity", views)
    }

    fn tap(&mut self, command: &str, _: &mut Fields) {
        self.is_granted = Some(command == "Salli");
    }
}

#[derive(Clone, Debug, Default)]
pub struct ResetPage {
    pub is_erased: bool,
}

impl Program for ResetPage {
    fn label(&self) -> &'static str {
        "Reset options"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let warning = "All of your personal information and downloaded apps will be deleted. \
                       You can’t undo this action.";
        let warning = Widget::label(warning, page.slot(0));
        (
            "MainClearConfirm",
            vec![page.toolbar("Reset"), warning, page.command(8, "Erase all data")],
        )
    }

    fn tap(&mut self, _: &str, _: &mut Fields) {
        self.is_erased = true;
    }
}
