//! QR codes, as squares for the page to draw.

use huahua_protocol::{Failure, say};
use qrcode::{EcLevel, QrCode};
use serde::Deserialize;

use crate::http::respond::{Answer, Json};

#[derive(Deserialize)]
pub(super) struct QrRequest {
    text: String,
}

/// Answers with the code's rows, `#` for a dark square.
pub(super) async fn encode(Json(request): Json<QrRequest>) -> Answer<Json<Vec<String>>> {
    let code = QrCode::with_error_correction_level(request.text, EcLevel::L).map_err(|_| {
        Failure::invalid(say!(
            "This is too long for a QR code. Copy it instead.",
            "内容太长，无法生成二维码，请改用复制。"
        ))
    })?;
    let drawing = code.render().quiet_zone(false).dark_color('#').light_color(' ').build();
    Ok(Json(drawing.lines().map(str::to_owned).collect()))
}
