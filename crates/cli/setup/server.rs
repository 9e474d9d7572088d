//! tracer's entry among an editor's MCP servers.

use anyhow::Result;
use serde_json::json;
use tracer_hosts::Host;
use tracer_server::SERVER_NAME;

use super::config::{self, Config};
use super::program::Program;

pub const SECTION: &str = "mcpServers";

pub fn add(config: &Config, host: &dyn Host, program: &Program) -> Result<()> {
    let entry = config.section(SECTION)?.object_value_or_set(SERVER_NAME);
    // These are the Python original's, which was reached over HTTP.
    ["url", "headers", "transport"]
        .iter()
        .filter_map(|name| entry.get(name))
        .for_each(|old| old.remove());
    config::set(&entry, "type", &json!("stdio"));
    config::set(&entry, "command", &json!(program.as_str()));
    let given =
        entry.get("args").and_then(|arguments| arguments.to_serde_value()).unwrap_or_default();
    if given[0] != "mcp" {
        config::set(&entry, "args", &json!(host.setup().server_arguments));
    }
    Ok(())
}

pub fn remove(config: &Config) {
    let entry = config.existing_section(SECTION).and_then(|servers| servers.get(SERVER_NAME));
    if let Some(entry) = entry
        .filter(|entry| entry.object_value().is_some_and(|entry| entry.get("command").is_some()))
    {
        entry.remove();
    }
}
