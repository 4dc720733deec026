//! What differs between the two browsers: how they start, and how pages are made, shown, captured
//! and closed.

mod chromium;
mod webview;

use std::net::SocketAddr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use huahua_protocol::Failure;
use serde_json::json;
use tokio::time::timeout;

use super::devtools::{COMMAND_TIMEOUT, DevTools};
use super::page::Page;
use super::settings::Settings;
use crate::bridge::Bridge;
use crate::journal::Journal;
use crate::store::Store;
use chromium::Chromium;
use webview::{WebViewMethod, WebViews};

pub(super) enum Backend {
    Chromium { _process: Chromium },
    WebViews(WebViews),
}

impl Backend {
    /// Starts the app's browser if the app is attached, and else Chromium.
    pub(super) async fn start(
        store: &Arc<Store>,
        journal: &Journal,
        bridge: &Arc<Bridge>,
        proxy: SocketAddr,
    ) -> Result<(Self, DevTools), Failure> {
        if bridge.is_attached() {
            let (app, devtools) = WebViews::start(store, journal, bridge, proxy).await?;
            return Ok((Self::WebViews(app), devtools));
        }
        let program = store.setting::<Settings>()?.chromium.clone();
        let (_process, devtools) = Chromium::start(program, store.dir(), proxy).await?;
        Ok((Self::Chromium { _process }, devtools))
    }

    /// Makes a blank page, and returns its target id.
    pub(super) async fn create(&self, devtools: &DevTools, id: &str) -> Result<String, Failure> {
        match self {
            Self::WebViews(app) => app.create(devtools, id).await,
            Self::Chromium { .. } => {
                // A window of its own, since a tab behind another draws no frames.
                let blank = json!({ "url": "about:blank", "newWindow": true });
                let made = devtools.call("Target.createTarget", blank).await?;
                Ok(made["targetId"].as_str().unwrap_or_default().to_owned())
            }
        }
    }

    pub(super) async fn show(&self, page: &Page) -> Result<(), Failure> {
        match self {
            Self::WebViews(app) => app.ask(WebViewMethod::Show { page: &page.id }).await.map(drop),
            Self::Chromium { .. } => page.call("Page.bringToFront", json!({})).await.map(drop),
        }
    }

    /// A PNG or a JPEG of the viewport.
    pub(super) async fn screenshot(&self, page: &Page) -> Result<Vec<u8>, Failure> {
        match self {
            // Over DevTools, a WebView that is not on the screen may never answer.
            Self::WebViews(app) => {
                Ok(app.ask(WebViewMethod::Screenshot { page: &page.id }).await?.into())
            }
            Self::Chromium { .. } => {
                let shot = page.call("Page.captureScreenshot", json!({})).await?;
                let data = shot["data"].as_str().unwrap_or_default();
                BASE64_STANDARD.decode(data).map_err(Failure::internal)
            }
        }
    }

    /// A page that cannot be closed is gone already.
    pub(super) async fn close(&self, devtools: &DevTools, id: &str, target: &str) {
        match self {
            Self::WebViews(app) => drop(app.ask(WebViewMethod::Close { page: id }).await),
            Self::Chromium { .. } => {
                let _ = devtools.call("Target.closeTarget", json!({ "targetId": target })).await;
            }
        }
    }

    /// Lets Chromium write its cookies before it is killed. The app saves a WebView's cookies itself.
    pub(super) async fn stop(&self, devtools: &DevTools) {
        if let Self::Chromium { .. } = self {
            let _ = devtools.send(None, "Browser.close", json!({}));
            let _ = timeout(COMMAND_TIMEOUT / 6, devtools.ended()).await;
        }
    }
}
