//! Swagger UI over `/openapi.json`, from files inside the binary.

use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use tracer_model::SERVER_NAME;

use super::refusal::Refusal;
use super::route::Route;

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

pub(super) fn routes(api: &[Route]) -> Router {
    Router::new()
        .route("/openapi.json", get(Json(document(api))))
        .route("/docs", get(Html(PAGE)))
        .route("/docs/", get(Html(PAGE)))
        .route("/docs/start.js", get(([(CONTENT_TYPE, "text/javascript")], START)))
        .route("/docs/swagger-ui.css", get(([(CONTENT_TYPE, "text/css")], STYLE)))
        .route("/docs/swagger-ui-bundle.js", get(([(CONTENT_TYPE, "text/javascript")], SCRIPT)))
}

fn document(api: &[Route]) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let (mut requests, mut answers) =
        (settings.clone().into_generator(), settings.for_serialize().into_generator());
    let response = |description: &str, schema: Schema| json!({ "description": description, "content": { "application/json": { "schema": schema } } });
    let mut paths = Map::new();
    for route in api {
        let responses = json!({
            "200": response("The answer", (route.answer)(&mut answers)),
            "default": response("A refusal", answers.subschema_for::<Refusal>()),
        });
        let parameters = parameters(route, &(route.parameters)(&mut requests).to_value());
        let operation =
            json!({ "summary": route.summary, "parameters": parameters, "responses": responses });
        paths.insert(route.path.into(), json!({ "get": operation }));
    }
    let description =
        "The MCP tools are at `/mcp` (streamable HTTP), and at `/sse` with `/messages/`.";
    json!({
        "openapi": "3.1.0",
        "info": { "title": SERVER_NAME, "version": env!("CARGO_PKG_VERSION"), "description": description },
        "paths": paths,
        "components": { "schemas": answers.take_definitions(true) },
    })
}

fn parameters(route: &Route, query: &Value) -> Vec<Value> {
    let session = route.path.contains("{session}").then(|| {
        json!({
            "name": "session", "description": "An id, a unique prefix, or latest",
            "schema": { "type": "string" }, "in": "path", "required": true,
        })
    });
    let in_query = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let required =
            query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        json!({
            "name": name, "description": schema["description"],
            "schema": { "type": schema["type"] }, "in": "query", "required": required,
        })
    });
    session.into_iter().chain(in_query).collect()
}
