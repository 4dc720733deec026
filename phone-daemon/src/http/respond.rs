//! Failures as HTTP responses, and JSON bodies whose errors are failures too.

use axum::Extension;
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use huahua_protocol::{Failure, failure, say};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) type Answer<T> = Result<T, Refusal>;

pub(crate) struct Refusal(pub(crate) Failure);

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let statuses = [
            (failure::INVALID_ARGUMENTS, StatusCode::BAD_REQUEST),
            (failure::UNAUTHORIZED, StatusCode::UNAUTHORIZED),
            (failure::NOT_FOUND, StatusCode::NOT_FOUND),
            (failure::LIMIT_EXCEEDED, StatusCode::TOO_MANY_REQUESTS),
            (failure::STORE_FAILED, StatusCode::INTERNAL_SERVER_ERROR),
            (failure::INTERNAL, StatusCode::INTERNAL_SERVER_ERROR),
        ];
        let known = statuses.into_iter().find(|(code, _)| *code == self.0.code);
        let status = known.map_or(StatusCode::FORBIDDEN, |(_, status)| status);
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        // The failure goes along, so that the owner's port can put it into their language.
        (status, challenge, Extension(self.0.clone()), Json(self.0)).into_response()
    }
}

pub(crate) struct Json<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        match axum::Json::from_request(request, state).await {
            Ok(axum::Json(value)) => Ok(Self(value)),
            Err(error) => {
                let (status, cause) = (error.status(), error.body_text());
                let failure = Failure::invalid(match status {
                    StatusCode::PAYLOAD_TOO_LARGE => say!("{cause}", "提交的内容太大了。"),
                    _ => say!("{cause}", "提交的内容有误，请检查后重试。"),
                });
                Err((status, Refusal(failure)).into_response())
            }
        }
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

pub(super) async fn no_such_route() -> Refusal {
    Failure::new(
        failure::NOT_FOUND,
        say!("There is no such route on this port.", "没有这个地址。请重新加载页面后再试。"),
    )
    .into()
}
