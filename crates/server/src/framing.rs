//! Turns a client's bytes into messages that rmcp can take. Whatever cannot become one gets an
//! error here, because rmcp would pass over it in silence and leave the agent waiting.

use std::io::{self, BufRead};

use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use serde_json::{Value, json};
use tracer_model::json::{self, Nesting};
use tracer_model::{limits, text};

use crate::arguments::Refusal;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INVALID_PARAMS: i32 = -32602;

fn error_reply(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

/// The next line as JSON, or else the error to send. `None` at the end of the input.
pub(crate) fn next_value(input: &mut impl BufRead) -> Option<Result<Value, Value>> {
    loop {
        let mut line = Vec::new();
        let mut bounded = io::Read::take(&mut *input, limits::MESSAGE.max as u64 + 1);
        bounded.read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
        if line.len() > limits::MESSAGE.max && !line.ends_with(b"\n") {
            return Some(Err(skip_oversized(line, input)));
        }
        if !line.trim_ascii().is_empty() {
            return Some(parse(&line));
        }
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Value, Value> {
    let id = || {
        let mut finder = IdFinder::default();
        finder.feed(bytes);
        finder.finish()
    };
    if json::has_more_values(bytes, &limits::MESSAGE_VALUES) {
        return Err(past_limit(&id(), &limits::MESSAGE_VALUES));
    }
    json::parse(text::without_bom(&String::from_utf8_lossy(bytes))).map_err(|error| {
        error_reply(&id(), PARSE_ERROR, &format!("the message is not valid JSON: {error}"))
    })
}

fn past_limit(id: &Value, limit: &limits::Limit) -> Value {
    error_reply(id, INVALID_REQUEST, &Refusal::from(limit.exceeded("the message")).0)
}

fn skip_oversized(mut chunk: Vec<u8>, input: &mut impl BufRead) -> Value {
    let mut finder = IdFinder::default();
    loop {
        finder.feed(&chunk);
        let is_over = chunk.is_empty() || chunk.ends_with(b"\n");
        chunk.clear();
        if is_over || io::Read::take(&mut *input, 1 << 16).read_until(b'\n', &mut chunk).is_err() {
            return past_limit(&finder.finish(), &limits::MESSAGE);
        }
    }
}

/// A request or a notification. `Ok(None)` for what needs no reply and has no use.
pub(crate) fn message(mut value: Value) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let id = value.get("id").cloned();
    let refuse =
        |code, message: &str| Err(error_reply(id.as_ref().unwrap_or(&Value::Null), code, message));
    let Some(method) = value["method"].as_str().map(str::to_owned) else {
        // This server asks nothing, so a response is a stray.
        let is_response = value.get("result").or(value.get("error")).is_some();
        return if is_response {
            Ok(None)
        } else {
            refuse(INVALID_REQUEST, "the message has no method")
        };
    };
    if let Some(params) = value.get_mut("params").and_then(Value::as_object_mut) {
        match &*method {
            // Old builds of some hosts send capabilities that rmcp cannot read, and none is used here.
            "initialize" => drop(params.insert("capabilities".into(), json!({}))),
            "tools/call" => match params
                .get("arguments")
                .filter(|given| !given.is_object())
                .map(unquoted_arguments)
            {
                None => {}
                Some(arguments @ Value::Object(_)) => {
                    drop(params.insert("arguments".into(), arguments))
                }
                Some(Value::Null) => drop(params.remove("arguments")),
                Some(_) => return refuse(INVALID_PARAMS, "arguments must be a JSON object"),
            },
            _ => {}
        }
    }
    match (serde_json::from_value(value), &id) {
        (Ok(request @ JsonRpcMessage::Request(_)), _) => Ok(Some(request)),
        (Ok(notification @ JsonRpcMessage::Notification(_)), None) => Ok(Some(notification)),
        (_, None) => Ok(None),
        _ => refuse(
            INVALID_REQUEST,
            "the request needs \"jsonrpc\": \"2.0\", a whole number or a string as its id, and an object as its params",
        ),
    }
}

fn unquoted_arguments(given: &Value) -> Value {
    match given.as_str() {
        Some(text) if json::has_more_values(text.as_bytes(), &limits::MESSAGE_VALUES) => {
            given.clone()
        }
        _ => json::into_unquoted(given.clone()),
    }
}

/// Finds the id of a message that cannot be parsed, wherever it stands, in constant memory.
#[derive(Default)]
struct IdFinder {
    nesting: Nesting,
    /// The start of the top-level member that is being read.
    member: Vec<u8>,
    id: Value,
}

impl IdFinder {
    const LONGEST_MEMBER: usize = 1024;

    fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.nesting.depth == 1 && !self.nesting.in_string && matches!(byte, b',' | b'}') {
                self.end_member();
            } else if self.nesting.depth >= 1 && self.member.len() < Self::LONGEST_MEMBER {
                self.member.push(byte);
            }
            self.nesting.feed(byte);
        }
    }

    fn end_member(&mut self) {
        let member = std::mem::take(&mut self.member);
        let value = member
            .trim_ascii()
            .strip_prefix(b"\"id\"")
            .and_then(|rest| rest.trim_ascii().strip_prefix(b":"));
        if let Some(Ok(id)) = value.map(serde_json::from_slice) {
            self.id = id;
        }
    }

    fn finish(mut self) -> Value {
        self.end_member();
        self.id
    }
}
