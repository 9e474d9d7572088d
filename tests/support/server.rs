//! A `tracer mcp` process and its connection.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Project, TRACER};

pub struct Server {
    pub child: Child,
    output: BufReader<ChildStdout>,
    pub hello: Value,
}

impl Server {
    pub fn start(project: &Project) -> Self {
        Self::of(project.command(TRACER).arg("mcp"))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut server = Self {
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
            hello: Value::Null,
        };
        // Old builds of Cursor send capabilities as booleans.
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": true, "roots": false }, "clientInfo": { "name": "test", "version": "1" } });
        server.hello = server.request("initialize", hello)["result"].take();
        server.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        server
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// `None` once the server has gone.
    pub fn reply(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.ends_with('\n').then(|| serde_json::from_str(&line).unwrap())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(
            json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params }).to_string(),
        );
        self.reply().unwrap()
    }

    pub fn call_line(id: usize, tool: &str, arguments: Value) -> String {
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool, "arguments": arguments } }).to_string()
    }

    #[track_caller]
    pub fn answer(reply: &Value) -> Value {
        serde_json::from_str(
            reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")),
        )
        .unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        Self::answer(&reply)
    }

    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_eq!(reply["result"]["isError"], true, "{reply}");
        Self::answer(&reply)["error"].as_str().unwrap().into()
    }

    pub fn begin(&mut self, task: &str) -> String {
        self.call("start_trace", json!({ "task_description": task }))["session_id"]
            .as_str()
            .unwrap()
            .into()
    }

    pub fn decide(&mut self, id: &str, reason: &str) -> Value {
        self.call("append_trace", json!({ "session_id": id, "type": "decision", "reason": reason }))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
