//! Makes an image one that a model can take: upright, in a common format, and not too large.

use std::io::Cursor;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{TOO_LARGE, WRONG_FORMAT};
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};
use parking_lot::Mutex;

/// Models scale anything larger down themselves.
const MAX_SIDE: u32 = 1568;
const MAX_BYTES: usize = 1_000_000;
/// Enough for the pixels of a photo of 108 megapixels.
const MAX_DECODED_BYTES: u64 = 400_000_000;

pub(crate) struct Photo {
    pub(crate) bytes: Vec<u8>,
    pub(crate) format: ImageFormat,
    pub(crate) size: (u32, u32),
    pub(crate) original_size: (u32, u32),
}

/// An image that already fits is passed on untouched.
pub(crate) fn fit(bytes: Vec<u8>, max_bytes: usize) -> Result<Photo, Failure> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or_else(|| unreadable("it is not a PNG, JPEG, GIF, WebP or BMP"))?;
    let reader = ImageReader::with_format(Cursor::new(&bytes), format);
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    let (size, orientation) = (decoder.dimensions(), decoder.orientation().ok());
    let orientation = orientation.filter(|orientation| *orientation != Orientation::NoTransforms);
    let (max_bytes, mut side) = (max_bytes.min(MAX_BYTES), size.0.max(size.1));
    if side <= MAX_SIDE
        && bytes.len() <= max_bytes
        && orientation.is_none()
        && format != ImageFormat::Bmp
    {
        drop(decoder);
        return Ok(Photo { bytes, format, size, original_size: size });
    }
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        let detail = format!("{}x{} is too many pixels to scale. Use /download.", size.0, size.1);
        return Err(Failure::new(TOO_LARGE, detail));
    }
    let _guard = ONE_AT_A_TIME.lock();
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    if side > MAX_SIDE {
        side = MAX_SIDE;
        image = image.thumbnail(side, side);
    }
    orientation.inspect(|orientation| image.apply_orientation(*orientation));
    let is_turned = (image.width() > image.height()) != (size.0 > size.1);
    let original_size = if is_turned { (size.1, size.0) } else { size };
    // PNG keeps a screenshot's text sharp, but is far too large for a photo.
    let mut format = if format == ImageFormat::Jpeg { format } else { ImageFormat::Png };
    loop {
        let bytes = encode(&image, format).map_err(unreadable)?;
        if bytes.len() <= max_bytes || side < 8 {
            return Ok(Photo {
                bytes,
                format,
                size: (image.width(), image.height()),
                original_size,
            });
        }
        if std::mem::replace(&mut format, ImageFormat::Jpeg) == ImageFormat::Jpeg {
            side = side * 3 / 4;
            image = image.thumbnail(side, side);
        }
    }
}

fn encode(image: &DynamicImage, format: ImageFormat) -> image::ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    if format == ImageFormat::Png {
        image.write_to(&mut bytes, format)?;
    } else {
        on_white(image).write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 82))?;
    }
    Ok(bytes.into_inner())
}

/// JPEG has no transparency, and dark lines on nothing would come out black on black.
fn on_white(image: &DynamicImage) -> RgbImage {
    if !image.has_alpha() {
        return image.to_rgb8();
    }
    let image = image.to_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|part| (part * alpha / 255 + 255 - alpha) as u8))
    })
}

fn unreadable(cause: impl std::fmt::Display) -> Failure {
    let detail = format!("Cannot show this image: {cause}. Fetch it from /download instead.");
    Failure::new(WRONG_FORMAT, detail)
}
