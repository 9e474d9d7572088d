//! The MCP tools over streamable HTTP, and over the older SSE transport, which rmcp no longer
//! ships and the Python original's users have configured.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::{self, Future};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::{Body, Bytes};
use axum::extract::{Query, Request, State};
use axum::http::header::CONTENT_LENGTH;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, Transport};
use rmcp::{RoleServer, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedSender};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tracer_model::limits;

use super::refusal::refusal;
use crate::framing;
use crate::handler::Handler;

const MAX_STREAMS: usize = 256;
const QUEUED_MESSAGES: usize = 16;

struct Shared {
    handler: Handler,
    streamable: StreamableHttpService<Handler, NeverSessionManager>,
    streams: Mutex<HashMap<String, Stream>>,
}

/// The two ways into one SSE connection.
#[derive(Clone)]
struct Stream {
    requests: Sender<ClientJsonRpcMessage>,
    events: UnboundedSender<Event>,
}

impl Shared {
    fn streams(&self) -> MutexGuard<'_, HashMap<String, Stream>> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn routes(handler: Handler) -> Router {
    // The tools keep nothing for a connection, so a client outlives a restart of the server.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(4 * limits::MESSAGE.max);
    let served = handler.clone();
    let streamable = StreamableHttpService::new(move || Ok(served.clone()), Arc::default(), config);
    Router::new()
        .route("/mcp", any(streamable_request))
        .route("/mcp/", any(streamable_request))
        .route("/sse", get(open_stream))
        .route("/messages", post(post_message))
        .route("/messages/", post(post_message))
        .with_state(Arc::new(Shared { handler, streamable, streams: Mutex::default() }))
}

/// The body is read as leniently as on stdio, before rmcp sees it.
async fn streamable_request(
    State(shared): State<Arc<Shared>>,
    mut parts: Parts,
    body: Bytes,
) -> Response {
    let body = match (parts.method == Method::POST)
        .then(|| framing::parse(&body).and_then(framing::message))
    {
        None => Body::empty(),
        Some(Ok(Some(message))) => json!(message).to_string().into(),
        Some(Ok(None)) => return StatusCode::ACCEPTED.into_response(),
        Some(Err(error)) => return (StatusCode::BAD_REQUEST, Json(error)).into_response(),
    };
    parts.headers.remove(CONTENT_LENGTH);
    shared.streamable.handle(Request::from_parts(parts, body)).await.into_response()
}

async fn open_stream(State(shared): State<Arc<Shared>>) -> Response {
    if shared.streams().len() >= MAX_STREAMS {
        return refusal(StatusCode::SERVICE_UNAVAILABLE, "too many clients are connected", None);
    }
    let id = uuid::Uuid::new_v4().simple().to_string();
    let ((requests, incoming), (events, outgoing)) =
        (mpsc::channel(QUEUED_MESSAGES), mpsc::unbounded_channel());
    let _ =
        events.send(Event::default().event("endpoint").data(format!("/messages/?session_id={id}")));
    shared.streams().insert(id.clone(), Stream { requests, events: events.clone() });
    let (handler, transport) =
        (shared.handler.clone(), SseTransport { incoming, events: events.clone() });
    tokio::spawn(async move { handler.serve(transport).await.ok()?.waiting().await.ok() });
    // Dropping the way in, once the client has gone, ends the service above.
    tokio::spawn(async move {
        events.closed().await;
        shared.streams().remove(&id);
    });
    Sse::new(UnboundedReceiverStream::new(outgoing).map(Ok::<_, Infallible>))
        .keep_alive(KeepAlive::default())
        .into_response()
}

#[derive(serde::Deserialize)]
struct StreamName {
    session_id: Option<String>,
}

async fn post_message(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<StreamName>,
    body: Bytes,
) -> Response {
    let Some(stream) = query.session_id.and_then(|id| shared.streams().get(&id).cloned()) else {
        return refusal(
            StatusCode::NOT_FOUND,
            "no stream has that session_id",
            Some("open /sse first"),
        );
    };
    match framing::parse(&body).and_then(framing::message) {
        Ok(Some(message)) => drop(stream.requests.send(message).await),
        Ok(None) => {}
        Err(error) => drop(stream.events.send(message_event(&error))),
    }
    StatusCode::ACCEPTED.into_response()
}

fn message_event(message: &Value) -> Event {
    Event::default().event("message").data(message.to_string())
}

struct SseTransport {
    incoming: Receiver<ClientJsonRpcMessage>,
    events: UnboundedSender<Event>,
}

impl Transport<RoleServer> for SseTransport {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let _ = self.events.send(message_event(&json!(message)));
        future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
