//! Screenshots and saved pages. Writing needs the file's permission and the browser's.

use std::sync::Arc;

use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::tools::browser::{Format, Mode, Save, Screenshot};
use huahua_protocol::{Failure, say};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageResult};

use super::output_file::{OutputFile, file_name};
use super::{Report, intent, on_page};
use crate::gate::SiteAction;
use crate::platform::blocking;
use crate::screen::picture::{MAX_BYTES, MAX_SIDE};
use crate::tools::{Call, Plan};

const SCROLL_ROUNDS: u32 = 6;

pub(super) async fn screenshot(call: Call, args: Screenshot) -> Result<Plan, Failure> {
    let file = match args.path.filter(|path| !path.is_empty()) {
        Some(path) => {
            let name = name_after_title(&call, args.page.as_deref(), "png").await;
            Some(OutputFile::locate(&call, path, name, false).await?)
        }
        None => None,
    };
    let summary = say!("Take a screenshot of the browser", "截取浏览器画面");
    let intent = match &file {
        Some(file) => file.intent(&summary),
        None => intent(summary),
    };
    on_page(call, args.page, (SiteAction::Visit, intent), async move |tab| {
        let shot = tab.instance.screenshot(&tab.page).await?;
        tab.ask_for_site(SiteAction::Visit).await?;
        let picture = blocking(move || image::load_from_memory(&shot).map_err(Failure::internal));
        let (picture, mut report) = (Arc::new(picture.await?), Report::default());
        if let Some(file) = file {
            let format = ImageFormat::from_path(file.path()).unwrap_or(ImageFormat::Png);
            let whole = picture.clone();
            let bytes = blocking(move || encode(&whole, format).map_err(Failure::internal)).await?;
            report = file.save(tab.permit, bytes).await?;
        }
        let most = args.max_bytes.min(MAX_BYTES);
        let jpeg = blocking(move || shrink(&picture, most).map_err(Failure::internal)).await?;
        report.body = report.body.and_image(&jpeg, "image/jpeg");
        Ok(report)
    })
}

pub(super) async fn save(call: Call, args: Save) -> Result<Plan, Failure> {
    let (mode, extension) = match args.format {
        Format::Markdown => (Mode::Markdown, "md"),
        Format::Text => (Mode::Text, "txt"),
        Format::Html => (Mode::Html, "html"),
    };
    let name = name_after_title(&call, args.page.as_deref(), extension).await;
    let file = OutputFile::locate(&call, args.path, name, false).await?;
    let intent = file.intent(&say!("Save a page of the browser", "保存浏览器页面"));
    on_page(call, args.page, (SiteAction::Visit, intent), async move |tab| {
        if args.auto_scroll {
            tab.page.load_lazy_content(SCROLL_ROUNDS).await?;
        }
        let page = tab.page.read(mode).await?;
        // The page may have gone elsewhere meanwhile, and a file cannot be withheld afterwards.
        tab.ask_for_site(SiteAction::Visit).await?;
        if page.cut {
            let detail = "The page is too long to save. Use browser_download.";
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        // The file is UTF-8, and a BOM overrides any other charset that the page declares.
        let bom = if mode == Mode::Html { "\u{feff}" } else { "" };
        file.save(tab.permit, format!("{bom}{}\n", page.text).into()).await
    })
}

async fn name_after_title(call: &Call, page: Option<&str>, extension: &str) -> String {
    let title = call.page_title(page).await;
    format!("{}.{extension}", file_name(&title.unwrap_or_default()))
}

/// As a JPEG if asked, and else as a PNG.
fn encode(picture: &DynamicImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let format = if format == ImageFormat::Jpeg { format } else { ImageFormat::Png };
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.to_rgb8().write_to(&mut bytes, format).map(|()| bytes.into_inner())
}

fn shrink(picture: &DynamicImage, max_bytes: usize) -> ImageResult<Vec<u8>> {
    let mut side = picture.width().max(picture.height()).min(MAX_SIDE);
    loop {
        let mut jpeg = Vec::new();
        let pixels = picture.thumbnail(side, side).into_rgb8();
        JpegEncoder::new_with_quality(&mut jpeg, 75).encode_image(&pixels)?;
        if jpeg.len() <= max_bytes {
            return Ok(jpeg);
        }
        side = side * 2 / 3;
    }
}
