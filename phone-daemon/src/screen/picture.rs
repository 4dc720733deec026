//! Screenshots as agents get them: small enough for every client, and of the whole screen, so
//! that a position in the picture is a position for a tap.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageReader, ImageResult};

const MAX_SIDE: u32 = 1280;
/// 1 MB once it is in base64.
const MAX_BYTES: usize = 740_000;

/// A JPEG of a PNG or JPEG screenshot.
pub(super) fn for_agent(screenshot: &[u8]) -> ImageResult<Vec<u8>> {
    let mut image = ImageReader::new(Cursor::new(screenshot)).with_guessed_format()?.decode()?;
    if image.width().max(image.height()) > MAX_SIDE {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    let (pixels, mut jpeg) = (image.into_rgb8(), Vec::new());
    for quality in [80, 55, 30, 10] {
        jpeg.clear();
        JpegEncoder::new_with_quality(&mut jpeg, quality).encode_image(&pixels)?;
        if jpeg.len() <= MAX_BYTES {
            break;
        }
    }
    Ok(jpeg)
}
