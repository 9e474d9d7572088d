//! The tools, as rmcp serves them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tracer_model::text::excerpt;

use crate::answer::Answer;
use crate::arguments::Refusal;
use crate::catalogue::{self, SERVER_NAME, TOOL_NAMES};
use crate::tools::Tools;

static CATALOGUE: LazyLock<Vec<Tool>> = LazyLock::new(catalogue::tools);

#[derive(Clone)]
pub(crate) struct Handler(Arc<Mutex<Tools>>);

impl Handler {
    pub(crate) fn new(tools: Tools) -> Self {
        Self(Arc::new(Mutex::new(tools)))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(CATALOGUE.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = CATALOGUE.iter().find(|tool| tool.name == request.name) else {
            let name = excerpt(&request.name, 60);
            return Err(ErrorData::invalid_params(
                format!("there is no tool \"{name}\"; the tools are {}", TOOL_NAMES.join(", ")),
                None,
            ));
        };
        let properties = tool.input_schema.get("properties").and_then(Value::as_object);
        let names: Vec<&str> = properties
            .into_iter()
            .flat_map(|properties| properties.keys())
            .map(String::as_str)
            .collect();
        // The recorder takes a session out of memory while it changes it, so a panic leaves no half-made state.
        let mut tools = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = catch_unwind(AssertUnwindSafe(|| {
            tools.call(&tool.name, request.arguments.unwrap_or_default(), &names)
        }))
        .unwrap_or_else(|_| {
            Err(Refusal("tracer hit a bug in this call; go on with your task".into()))
        });
        tracing::debug!(tool = &*tool.name, is_refused = answer.is_err(), "call");
        let result = match answer {
            Ok(reply) => CallToolResult::success(as_text(&reply)),
            Err(Refusal(error)) => CallToolResult::error(as_text(&Answer::Refused { error })),
        };
        Ok(result.into())
    }
}

/// JSON in a text block, because that is all of a result that a host shows its hooks.
fn as_text(answer: &impl serde::Serialize) -> Vec<ContentBlock> {
    vec![ContentBlock::text(serde_json::to_string(answer).unwrap_or_default())]
}
