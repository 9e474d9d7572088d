use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(super) struct Refusal<'a> {
    /// What is wrong.
    error: &'a str,
    /// What to do about it.
    hint: Option<&'a str>,
}

pub(super) fn refusal(status: StatusCode, error: &str, hint: Option<&str>) -> Response {
    (status, Json(Refusal { error, hint })).into_response()
}
