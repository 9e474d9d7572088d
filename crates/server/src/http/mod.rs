//! `tracer serve`: the viewer, the JSON API, and the MCP tools over two HTTP transports.

mod api;
mod docs;
mod guard;
mod mcp;

use std::io;
use std::net::TcpListener;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::json;
use tracer_model::limits;
use tracer_render::html;
use tracer_store::Workspace;

use crate::catalogue::SERVER_NAME;
use crate::handler::Handler;
use crate::tools::Tools;

/// More questions than this wait their turn. The tools do not use these threads.
const QUESTION_THREADS: usize = 4;

/// Serves until the process is stopped.
pub fn serve_http(workspace: Workspace, listener: TcpListener) -> io::Result<()> {
    // The tools run on this one thread, which keeps appends in order. Questions run on others, so
    // that a slow one holds up no append.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(QUESTION_THREADS)
        .build()?;
    listener.set_nonblocking(true)?;
    runtime.block_on(async {
        let routes = Router::new()
            .route("/", get(Html(html::served_page())))
            .route("/viewer.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], html::STYLE)))
            .route(
                "/viewer.js",
                get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], html::SCRIPT)),
            )
            .route("/health", get(Json(json!({ "status": "ok", "service": SERVER_NAME }))))
            .merge(mcp::routes(Handler::new(Tools::new(Ok(workspace.clone())))))
            .merge(api::routes(workspace))
            .merge(docs::routes())
            .fallback(async || {
                refusal(StatusCode::NOT_FOUND, "there is no such route", Some("/docs lists them"))
            })
            .layer(DefaultBodyLimit::max(limits::MESSAGE.max))
            .layer(middleware::from_fn(guard::guard));
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
    })
}

fn refusal(status: StatusCode, error: &str, hint: Option<&str>) -> Response {
    (status, Json(json!({ "error": error, "hint": hint }))).into_response()
}
