//! Screenshots as agents get them: small enough for every client, and of the whole screen, so
//! that a position in the picture is a position for a tap.

use std::io::Cursor;

use bytes::Bytes;
use huahua_protocol::observation::{CAPTURE_FAILED, SECURE_WINDOW};
use huahua_protocol::{Failure, say};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageReader, ImageResult, Rgb, RgbImage};

use super::view::View;

pub(crate) const MAX_SIDE: u32 = 1280;
/// 1 MB once it is in base64.
pub(crate) const MAX_BYTES: usize = 740_000;

const MARK: Rgb<u8> = Rgb([220, 0, 110]);
const INK: Rgb<u8> = Rgb([255; 3]);
/// The digits in 3 by 5 dots, an octal digit for each line.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
/// Pixels to a dot.
const DOT: u32 = 3;

/// What a caller wants of a screenshot.
pub(crate) struct PictureOptions {
    pub(crate) with_refs: bool,
    pub(crate) with_rows: bool,
    pub(crate) max_bytes: usize,
}

pub(super) struct Picture {
    pub(super) jpeg: Vec<u8>,
    pub(super) size: [u32; 2],
    is_black: bool,
}

/// A ref's number, and its row's edges from 0 to 1.
pub(super) struct Mark(u32, [f32; 4]);

pub(super) fn marks(view: &View) -> Vec<Mark> {
    let (width, height) = (view.width as f32, view.height as f32);
    let marks = view.rows.iter().filter(|row| row.role.takes_taps()).map(|row| {
        let [left, top, right, bottom] = row.bounds.edges();
        let edges = [(left, width), (top, height), (right, width), (bottom, height)];
        Mark(row.reference, edges.map(|(edge, whole)| (edge as f32 / whole).clamp(0.0, 1.0)))
    });
    marks.collect()
}

impl Picture {
    /// From a PNG or a JPEG.
    pub(super) async fn of(
        screenshot: Bytes,
        marks: Vec<Mark>,
        max_bytes: usize,
    ) -> Result<Self, Failure> {
        crate::platform::blocking(move || {
            Self::make(&screenshot, &marks, max_bytes).map_err(unreadable)
        })
        .await
    }

    /// Newer Android hands out a secure window as a black one.
    pub(super) fn unless_blanked(self) -> Result<Self, Failure> {
        if self.is_black { Err(secure_window()) } else { Ok(self) }
    }

    fn make(screenshot: &[u8], marks: &[Mark], max_bytes: usize) -> ImageResult<Self> {
        let mut image = decode(screenshot)?;
        if image.width().max(image.height()) > MAX_SIDE {
            image = image.thumbnail(MAX_SIDE, MAX_SIDE);
        }
        let mut pixels = image.into_rgb8();
        // The system's bars are drawn even then.
        let (width, height) = pixels.dimensions();
        let mut middle =
            pixels.rows().skip(height as usize / 10).take(height as usize * 4 / 5).flatten();
        let is_black = middle.all(|pixel| pixel.0 == [0; 3]);
        marks.iter().for_each(|mark| draw(&mut pixels, mark));
        let mut jpeg = Vec::new();
        for quality in [80, 55, 30, 10] {
            jpeg.clear();
            JpegEncoder::new_with_quality(&mut jpeg, quality).encode_image(&pixels)?;
            if jpeg.len() <= max_bytes.min(MAX_BYTES) {
                break;
            }
        }
        Ok(Self { jpeg, size: [width, height], is_black })
    }
}

/// The screenshot at its full size, as a PNG.
pub(crate) fn as_png(screenshot: &[u8]) -> Result<Vec<u8>, Failure> {
    if image::guess_format(screenshot).is_ok_and(|format| format == ImageFormat::Png) {
        return Ok(screenshot.to_vec());
    }
    let mut png = Cursor::new(Vec::new());
    decode(screenshot)
        .and_then(|image| image.write_to(&mut png, ImageFormat::Png))
        .map_err(unreadable)?;
    Ok(png.into_inner())
}

pub(super) fn secure_window() -> Failure {
    let detail = say!(
        "The screenshot is refused or black, so the app forbids screenshots. Go by the rows, or ask the user.",
        "截屏被拒绝或画面全黑：当前应用禁止截屏。"
    );
    Failure::new(SECURE_WINDOW, detail)
}

fn decode(screenshot: &[u8]) -> ImageResult<DynamicImage> {
    ImageReader::new(Cursor::new(screenshot)).with_guessed_format()?.decode()
}

fn unreadable(error: image::ImageError) -> Failure {
    Failure::new(
        CAPTURE_FAILED,
        say!(
            "The screenshot is unreadable ({error}). Try again.",
            "无法读取截图（{error}）。请重试。"
        ),
    )
}

/// A frame, with the number in its top left corner.
fn draw(pixels: &mut RgbImage, Mark(number, [left, top, right, bottom]): &Mark) {
    let (width, height) = pixels.dimensions();
    let [left, right] = [left, right].map(|part| (part * width as f32) as u32);
    let [top, bottom] = [top, bottom].map(|part| (part * height as f32) as u32);
    let mut fill = |x: u32, y: u32, across: u32, down: u32, colour| {
        for y in y..height.min(y + down) {
            (x..width.min(x + across)).for_each(|x| pixels.put_pixel(x, y, colour));
        }
    };
    let (across, down) = (right.saturating_sub(left), bottom.saturating_sub(top));
    for y in [top, bottom.saturating_sub(1)] {
        fill(left, y, across, 1, MARK);
    }
    for x in [left, right.saturating_sub(1)] {
        fill(x, top, 1, down, MARK);
    }
    let digits = number.to_string();
    fill(left, top, (digits.len() as u32 * 4 + 1) * DOT, 7 * DOT, MARK);
    for (digit, place) in digits.bytes().zip(0..) {
        let glyph = DIGITS[usize::from(digit - b'0')];
        for dot in (0..15).filter(|dot| glyph >> (14 - dot) & 1 == 1) {
            fill(left + (1 + place * 4 + dot % 3) * DOT, top + (1 + dot / 3) * DOT, DOT, DOT, INK);
        }
    }
}
