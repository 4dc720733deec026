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

/// Whether a notification with these texts may hold a code. A number by itself may be one.
pub(super) fn is_cued(texts: &[&str]) -> bool {
    let is_bare = |text: &str| {
        let digits = text.chars().filter(|c| c.is_numeric()).count();
        (4..=8).contains(&digits) && text.chars().all(|c| c.is_numeric() || " -".contains(c))
    };
    // A title is often the sender's number.
    texts.iter().any(|text| CUE.is_match(text)) || texts.iter().skip(1).any(|text| is_bare(text))
}

pub(super) fn masked(text: &str) -> String {
    let mask =
        |found: &Captures| if is_code(&found[0]) { MASK.into() } else { found[0].to_owned() };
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
