//! Finds one-time codes in a notification. Where it is in doubt, it masks.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(super) const MASK: &str = "[code]";

/// A word that comes with a code.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)codes?(?:[^a-z]|$)|password|verif|authentica|one[- ]time|sign[- ]?in|log[- ]?in",
        r"|(?:^|[^a-z])(?:otp|pin|2fa|mfa|m?tan|token)(?:[^a-z]|$)|c[oó]digo|codice|kode|код|пароль",
        r"|(?:验证|校验|检验|动态|确认|安全|认证|授权|登录|登陆|激活|随机|短信|交易|密)码|口令",
        r"|(?:驗證|校驗|動態|確認|安全|認證|授權|登入|密)碼|コード|認証|パスワード|인증",
    ))
});
/// A run of letters and digits, or a code that is written in groups.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\d(?:[ -]\d){3,}\d*|\d{2}(?: \d{2}){2,}\d*|\d{3,4}(?:[\s-]\d{3,})+",
        r"|[A-Z0-9]{3,4}-[A-Z0-9]{3,}|[A-Za-z\d]+",
    ))
});
/// Such as `10min` or `15th`.
static QUANTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d{1,3}[a-z]+$"));

/// The end of a text that a code follows: "Your code for Shop is", "验证码：", "Enter".
static BEFORE_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:(?:code|otp|pin|password|token|c[oó]digo|codice|kode|код|пароль|[码碼]|口令|コード|번호)",
        r"(?: (?:for|to|de|di|für) [^.:\n]{1,40})?",
        r"(?:\s*[:：=为為是はー–-]|\s(?:is|es|est|ist|é|è|lautet)\b)+",
        r"|(?:your|use|enter|verification|security|login|access|confirmation) code|[码碼]|复制|複製",
        r"|(?:^|[^a-z])(?:otp|use|enter|copy))[\s\p{Pi}\p{Ps}'\x22]*$",
    ))
});
/// The start of a text that follows a code: "is your", "是您的".
static AFTER_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[\p{Pf}\p{Pe}'\x22]?\s*(?:[是为為][您你]",
        r"|(?:is|as|es|est|ist) (?:your|the|tu|su|votre|deine?|ihre?) (?:[^\s.?!]+ ){0,4}?",
        r"[^\s.?!]*(?:code|otp|pin|password|passwort|token|c[oó]digo|clave))",
    ))
});
/// A word as it is written in a sentence or as a brand: `code`, `Code`, `PayPal`, `iPhone`.
static ORDINARY_CASE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z]*(?:[A-Z][a-z]+){0,2}$"));
/// Words that stand where a code could, and buttons that apps write in capitals.
const NOT_CODES: &str = "code codes password passcode token your this that these them here below \
    above valid invalid expired expires expiring ready sent will with from only requested changed \
    reset incorrect review verification verify security login confirm reply delete dismiss copy \
    open mark read archive allow deny cancel approve stop help what when where which whose there";
/// In bytes: how far back from a word [`BEFORE_CODE`] looks.
const LOOK_BACK: usize = 100;

/// Whether a notification with these texts may hold a code. A number by itself may be one.
pub(super) fn is_cued(texts: &[&str]) -> bool {
    let is_bare = |text: &str| {
        let digits = text.chars().filter(|c| c.is_numeric()).count();
        (4..=8).contains(&digits) && text.chars().all(|c| c.is_numeric() || " -".contains(c))
    };
    // A title is often the sender's number.
    texts.iter().any(|text| CUE.is_match(text)) || texts.iter().skip(1).any(|text| is_bare(text))
}

pub(crate) fn masked(text: &str) -> String {
    let mask = |found: &Captures| {
        let found = found.get_match();
        let (before, word, after) = (&text[..found.start()], found.as_str(), &text[found.end()..]);
        if is_code(word) || is_code_of_letters(before, word, after) { MASK } else { word }
            .to_owned()
    };
    CANDIDATE.replace_all(text, mask).into_owned()
}

fn is_code(candidate: &str) -> bool {
    let digits = candidate.chars().filter(|c| c.is_numeric()).count();
    let letters = candidate.chars().filter(char::is_ascii_alphabetic).count();
    match (digits, letters) {
        _ if candidate.contains([' ', '-']) => true,
        (4..=10, _) => true,
        (1..=3, 1..) => (4..=10).contains(&(digits + letters)) && !QUANTITY.is_match(candidate),
        _ => false,
    }
}

/// Letters alone are a code where the sentence announces one, or where their case is no word's.
fn is_code_of_letters(before: &str, word: &str, after: &str) -> bool {
    if !(4..=12).contains(&word.len())
        || !word.bytes().all(|byte| byte.is_ascii_alphabetic())
        || NOT_CODES.split(' ').any(|other| other.eq_ignore_ascii_case(word))
    {
        return false;
    }
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(LOOK_BACK))..];
    // A Chinese message opens with its sender in these brackets.
    let is_sender = before == "【" && after.starts_with('】');
    let is_alone = (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with('\n'));
    let is_odd = !ORDINARY_CASE.is_match(word) || is_alone && word.starts_with(char::is_lowercase);
    is_odd && !is_sender || BEFORE_CODE.is_match(before) || AFTER_CODE.is_match(after)
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{is_cued, masked};

    #[test]
    fn codes_are_masked_as_senders_write_them() {
        for (text, expected) in [
            ("G-482913 is your verification code", "G-[code] is your verification code"),
            ("【某银行】验证码482913，5分钟内有效", "【某银行】验证码[code]，5分钟内有效"),
            ("您的動態密碼為４８２９１３", "您的動態密碼為[code]"),
            ("Your code: 482-913. Valid 10min", "Your code: [code]. Valid 10min"),
            ("您的OTP是4829", "您的OTP是[code]"),
            ("Use 4 8 2 9 1 3 to sign in", "Use [code] to sign in"),
            ("Confirmation code: QXZ-ABK", "Confirmation code: [code]"),
            ("Guard code F4K9T", "Guard code [code]"),
            ("482 913", "[code]"),
            ("Your code is qxzabk and expires soon", "Your code is [code] and expires soon"),
            ("Your code for Big Shop: Qxzabk", "Your code for Big Shop: [code]"),
            ("qxzabk is your PayPal code", "[code] is your PayPal code"),
            ("To sign in, type QXZABK or kJhQwP", "To sign in, type [code] or [code]"),
            ("Enter “qxzabk” to log in", "Enter “[code]” to log in"),
            ("Sign in with this:\nqxzabk", "Sign in with this:\n[code]"),
            ("【IKEA】验证码为qxzabk，请勿泄露", "【IKEA】验证码为[code]，请勿泄露"),
            ("Your code qxzabk expires soon", "Your code [code] expires soon"),
            ("What is the wifi password?", "What is the wifi password?"),
            (
                "Payment is successful. Log in for details",
                "Payment is successful. Log in for details",
            ),
            ("Monday is the day. Sign in now", "Monday is the day. Sign in now"),
            ("Code update available", "Code update available"),
            ("Your code is valid on your iPhone", "Your code is valid on your iPhone"),
        ] {
            assert!(is_cued(&["Sender", text]), "{text}");
            assert_eq!(masked(text), expected);
        }
    }

    #[test]
    fn other_numbers_are_no_codes() {
        for text in ["Order 482913 has shipped", "取件码 4829，请到驿站领取", "Shopping at 1730"]
        {
            assert!(!is_cued(&["95588", text]), "{text}");
        }
    }

    proptest! {
        #[test]
        fn no_announced_code_of_letters_survives(code in "[a-zA-Z]{2}[qQ][a-zA-Z]{2}[jJ][a-zA-Z]{0,4}") {
            for text in ["Your code is {}.", "OTP: {}", "{} is your code", "您的验证码是{}。"] {
                prop_assert_eq!(masked(&text.replace("{}", &code)), text.replace("{}", "[code]"));
            }
        }

        #[test]
        fn no_numeric_code_survives(
            code in "[0-9]{4,8}",
            before in "[a-zA-Z:：为是 ,\n]{0,12}",
            after in "[a-zA-Z。，.( \n]{0,12}",
        ) {
            let shown = masked(&format!("{before}{code}{after}"));
            prop_assert!(!shown.contains(|c: char| c.is_ascii_digit()), "{}", shown);
        }
    }
}
