//! The language in which the owner's API answers: `?lang=`, else `Accept-Language`, else English.

use std::convert::Infallible;

use axum::extract::{FromRequestParts, Request};
use axum::http::header;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use huahua_protocol::{Failure, Language};

use crate::http::guard;
use crate::http::respond::Json;

pub(super) struct Lang(pub(super) Language);

impl<S: Sync> FromRequestParts<S> for Lang {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let mut query =
            url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        let in_query = query.find(|(key, _)| key == "lang").map(|(_, tag)| tag);
        let tag = in_query.as_deref().or(guard::text(&request.headers, header::ACCEPT_LANGUAGE));
        let is_chinese = tag.is_some_and(|tag| tag.trim().to_ascii_lowercase().starts_with("zh"));
        Ok(Self(if is_chinese { Language::Zh } else { Language::En }))
    }
}

/// Writes a refusal again, in Chinese, for an owner who asked for that.
pub(super) async fn translate_refusal(
    Lang(language): Lang,
    request: Request,
    next: Next,
) -> Response {
    let mut response = next.run(request).await;
    let Some(failure) =
        response.extensions_mut().remove::<Failure>().filter(|_| language == Language::Zh)
    else {
        return response;
    };
    let (mut head, _) = response.into_parts();
    head.headers.remove(header::CONTENT_LENGTH);
    (head, Json(Failure::new(failure.code.clone(), failure.text().zh))).into_response()
}
