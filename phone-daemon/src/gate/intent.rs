//! What a call will do, stated before it may do any of it.

use huahua_protocol::Text;

use super::Operation;

#[derive(Clone, Debug, Default)]
pub(crate) struct Intent {
    /// One line for the prompt and the journal, made from what the daemon resolved. No secret
    /// belongs here.
    pub(crate) summary: Text,
    /// The rest of what the owner needs in order to decide, such as a diff. Never stored.
    pub(crate) detail: Text,
    /// The agent's own words for what it does. They are shown as such, and decide nothing.
    pub(crate) note: String,
    /// The first is the tool's main work, which the tool's state applies to.
    pub(crate) operations: Vec<Operation>,
    /// The state of the target that the answer is for. It is not shown or stored, and a repeated
    /// call that finds another state is asked anew.
    pub(crate) version: String,
    /// Whether any yes holds until the task ends: a site under `/web` loads many files.
    pub(crate) lasts_for_task: bool,
}

impl Intent {
    pub(crate) fn new(summary: Text, operations: impl Into<Vec<Operation>>) -> Self {
        Self { summary, operations: operations.into(), ..Self::default() }
    }

    pub(crate) fn bound_to(self, version: String) -> Self {
        Self { version, ..self }
    }

    pub(crate) fn lasting_for_task(self) -> Self {
        Self { lasts_for_task: true, ..self }
    }

    pub(crate) fn with_detail(self, detail: Text) -> Self {
        Self { detail, ..self }
    }

    /// A detail that is data, and so the same in every language: a diff, a script or an address.
    pub(crate) fn showing(self, data: impl Into<String>) -> Self {
        self.with_detail(Text::verbatim(data))
    }

    pub(crate) fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub(crate) fn changes_anything(&self) -> bool {
        self.operations.iter().any(Operation::is_change)
    }
}
