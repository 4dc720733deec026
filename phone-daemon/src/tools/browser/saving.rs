//! Screenshots, saved pages and downloads. Writing needs the file's permission and the browser's.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::reply::Progress;
use huahua_protocol::tools::browser::{self, Format, Mode, Save, Screenshot};
use huahua_protocol::{Failure, Reply, Text, say};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageResult};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::report::head;
use super::{Report, intent, on_page, plan, site};
use crate::browser::address;
use crate::browser::network::Download;
use crate::files::{Access, At, Draft, Located};
use crate::gate::{Intent, Permit, SiteAction};
use crate::platform::blocking;
use crate::screen::picture::{MAX_BYTES, MAX_SIDE};
use crate::text::size;
use crate::tools::{Call, Plan};

const MAX_NAME_BYTES: usize = 200;
const SCROLL_ROUNDS: u32 = 6;

pub(super) async fn screenshot(call: Call, args: Screenshot) -> Result<Plan, Failure> {
    let file = match args.path.filter(|path| !path.is_empty()) {
        Some(path) => {
            let name = name_after_title(&call, args.page.as_deref(), "png").await;
            Some(Destination::locate(&call, path, name, false).await?)
        }
        None => None,
    };
    let summary = say!("Take a screenshot of the browser", "截取浏览器画面");
    let intent = match &file {
        Some(file) => file.intent(&summary),
        None => intent(summary),
    };
    on_page(call, args.page, (SiteAction::Visit, intent), async move |tab| {
        let shot = tab.session.screenshot(&tab.page).await?;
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
    let file = Destination::locate(&call, args.path, name, false).await?;
    let intent = file.intent(&say!("Save a page of the browser", "保存浏览器页面"));
    on_page(call, args.page, (SiteAction::Visit, intent), async move |tab| {
        if args.auto_scroll {
            tab.page.load_lazy_content(SCROLL_ROUNDS).await?;
        }
        let page = tab.page.read(mode).await?;
        if page.cut {
            let detail = "The page is too long to save. Use browser_download.";
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        // The mark outranks a charset that the page declares, which is no longer true.
        let mark = if mode == Mode::Html { "\u{feff}" } else { "" };
        file.save(tab.permit, format!("{mark}{}\n", page.text).into()).await
    })
}

pub(super) async fn download(call: Call, args: browser::Download) -> Result<Plan, Failure> {
    let url = address::parse(&args.url)?;
    let given = args.filename.filter(|name| !name.is_empty());
    let last = url.path_segments().and_then(Iterator::last).unwrap_or_default();
    let name = file_name(given.as_deref().unwrap_or(&percent_decode_str(last).decode_utf8_lossy()));
    let file = Destination::locate(&call, args.path, name, given.is_some()).await?;
    let address = address::without_secrets(&url);
    let mut intent =
        file.intent(&say!("Download {address}", "下载 {address}")).showing(url.as_str());
    intent.operations.insert(0, site(Some(&url), SiteAction::Visit));
    plan(call.clone(), intent, async move |visit| {
        let mut download = Download::start(visit.guard(), url, args.max_mb << 20).await?;
        let mut writer = file.create(visit.permit, download.expected.unwrap_or(0)).await?;
        while let Some(chunk) = download.chunk().await? {
            writer = writer.write(chunk).await?;
            let fraction = download.expected.map(|all| (download.received, all));
            call.report(Progress { message: size(download.received), fraction });
        }
        let path = writer.commit().await?;
        Ok(Reply::json(&json!({ "path": path, "bytes": download.received })))
    })
}

/// A file that is to be written.
struct Destination {
    call: Call,
    located: Located,
}

struct Writer {
    draft: Draft,
    path: PathBuf,
}

impl Destination {
    /// The path itself or, if it is a folder, `name` in it.
    async fn locate(
        call: &Call,
        path: String,
        name: String,
        folder: bool,
    ) -> Result<Self, Failure> {
        let (call, files) = (call.clone(), call.files());
        blocking(move || {
            let mut located = files.locate(&path, Access::Write)?;
            if folder || located.is_folder() || path.ends_with('/') {
                located = files.locate_exact(&located.path().join(name), Access::Write)?;
            }
            Ok(Self { call, located })
        })
        .await
    }

    fn path(&self) -> PathBuf {
        self.located.path().to_owned()
    }

    fn intent(&self, action: &Text) -> Intent {
        let summary = say!(
            "{action} to {path}",
            "{action}，存为 {path}",
            action = action,
            path = self.located.label()
        );
        Intent::new(summary, [self.located.operation()])
    }

    async fn create(self, permit: Arc<Permit>, bytes: u64) -> Result<Writer, Failure> {
        blocking(move || {
            let draft = self.call.daemon(&permit).files.create(&permit, &self.located)?;
            draft.check_room(bytes, true).map(|()| Writer { draft, path: self.path() })
        })
        .await
    }

    async fn save(self, permit: Arc<Permit>, bytes: Vec<u8>) -> Result<Report, Failure> {
        let length = bytes.len() as u64;
        let path = self.create(permit, length).await?.write(bytes).await?.commit().await?;
        Ok(Report::default().with("path", path).with("bytes", length))
    }
}

impl Writer {
    async fn write(mut self, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Failure> {
        blocking(move || self.draft.write_all(bytes.as_ref()).at(&self.path).map(|()| self)).await
    }

    async fn commit(self) -> Result<String, Failure> {
        blocking(move || self.draft.commit().map(|_| self.path.to_string_lossy().into())).await
    }
}

async fn name_after_title(call: &Call, page: Option<&str>, extension: &str) -> String {
    let title = call.page_title(page).await;
    format!("{}.{extension}", file_name(&title.unwrap_or_default()))
}

/// A name from a site, made fit for one visible file on Android's shared storage.
fn file_name(text: &str) -> String {
    let safe = text.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    match head(&safe, MAX_NAME_BYTES, MAX_NAME_BYTES).trim_matches(['.', ' ']) {
        "" => "untitled".into(),
        name => name.into(),
    }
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
