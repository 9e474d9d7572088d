//! Swagger UI over `/openapi.json`, from files inside the binary.

use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::api::ROUTES;
use crate::catalogue::SERVER_NAME;

const STYLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/swagger-ui.css"));
const SCRIPT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/swagger-ui-bundle.js"));
/// Its own page names its files relative to `/docs/`, and the original answered at `/docs`.
const PAGE: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><title>tracer: Swagger UI</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="swagger-ui"></div>
<script src="/docs/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script>
"#;
/// Without `validatorUrl` it would send the document to a public validator.
const START: &str =
    r##"SwaggerUIBundle({ url: "/openapi.json", dom_id: "#swagger-ui", validatorUrl: null });"##;

pub(super) fn routes() -> Router {
    Router::new()
        .route("/openapi.json", get(Json(document())))
        .route("/docs", get(Html(PAGE)))
        .route("/docs/", get(Html(PAGE)))
        .route("/docs/start.js", get(([(CONTENT_TYPE, "text/javascript")], START)))
        .route("/docs/swagger-ui.css", get(([(CONTENT_TYPE, "text/css")], STYLE)))
        .route("/docs/swagger-ui-bundle.js", get(([(CONTENT_TYPE, "text/javascript")], SCRIPT)))
}

fn document() -> Value {
    let answer = |description: &str| json!({ "description": description, "content": { "application/json": { "schema": {} } } });
    let health = json!({ "get": { "summary": "Whether the server is up", "responses": { "200": answer("It is") } } });
    let mut paths = Map::from_iter([("/health".into(), health)]);
    for route in ROUTES {
        let parameters = route.parameters.iter().map(|(name, description)| {
            let in_path = route.path.contains(&format!("{{{name}}}"));
            json!({
                "name": name, "description": description, "schema": { "type": "string" },
                "in": if in_path { "path" } else { "query" }, "required": in_path || ["path", "q"].contains(name),
            })
        });
        let responses = json!({ "200": answer("The answer"), "default": answer("`error` says what is wrong, and `hint` what to do") });
        let operation = json!({ "summary": route.summary, "parameters": parameters.collect::<Vec<_>>(), "responses": responses });
        paths.insert(route.path.into(), json!({ "get": operation }));
    }
    let description =
        "The MCP tools are at `/mcp` (streamable HTTP), and at `/sse` with `/messages/`.";
    json!({ "openapi": "3.1.0", "info": { "title": SERVER_NAME, "version": env!("CARGO_PKG_VERSION"), "description": description }, "paths": paths })
}
