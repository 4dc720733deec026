//! The focused editor, as the keyboard describes it in `dumpsys input_method`.

use huahua_protocol::Failure;

use super::state::text;
use crate::screen::driver::Editor;

/// `InputType`'s class and variation, without its flags.
const TYPE_MASK: u32 = 0xfff;
/// A text, visible, web or numeric password.
const PASSWORD_TYPES: [u32; 4] = [0x81, 0x91, 0xe1, 0x12];

pub(crate) async fn editor() -> Result<Option<Editor>, Failure> {
    Ok(parse(&text(&["dumpsys", "input_method"]).await?))
}

pub(crate) fn parse(dump: &str) -> Option<Editor> {
    let (heading, fields) = dump.split_once("  mInputEditorInfo:")?.1.split_once('\n')?;
    let value = |key| {
        let line = fields.lines().find_map(|line| line.trim_start().strip_prefix(key))?;
        line.split_whitespace().next()
    };
    let input_type = u32::from_str_radix(value("inputType=0x")?, 16).ok()?;
    // A window without a focused field has an editor too, of type 0.
    (heading.trim() != "null" && input_type != 0).then_some(Editor {
        package: value("packageName=")?.into(),
        is_password: PASSWORD_TYPES.contains(&(input_type & TYPE_MASK)),
        text: None,
    })
}
