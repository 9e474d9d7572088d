//! Just enough of an editor for `doctor` and `demo`: an MCP client, and a way to fire a hook.
//! Every wait has a deadline, since the program at the other end may be anything.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(10);

/// A child process that is spoken to in lines of JSON, and killed if it outlives its use.
pub struct Client {
    child: Child,
    lines: Receiver<String>,
    last_id: u64,
}

impl Client {
    fn spawn(command: &mut Command) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
        let output = BufReader::new(child.stdout.take().context("the child has no output")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, lines, last_id: 0 })
    }

    /// Starts a server and shakes hands. Returns it with what it says of itself.
    pub fn connect(command: &mut Command) -> Result<(Self, Value)> {
        let mut client = Self::spawn(command)?;
        let info = json!({ "name": "tracer", "version": env!("CARGO_PKG_VERSION") });
        let hello = client.request(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }),
        )?;
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok((client, hello))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
        )?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut reply = self.receive(deadline)?;
            if reply["id"] == self.last_id && reply["method"].is_null() {
                return reply
                    .get_mut("result")
                    .map(Value::take)
                    .ok_or_else(|| anyhow!("it refused {method}: {}", reply["error"]));
            }
        }
    }

    /// Runs a hook's command with one payload, and checks that it leaves the agent alone.
    pub fn fire(command: &mut Command, payload: &Value) -> Result<()> {
        let mut hook = Self::spawn(command)?;
        hook.send(payload)?;
        let deadline = Instant::now() + PATIENCE;
        if hook.receive(deadline)? != json!({}) {
            bail!("it printed something other than {{}}");
        }
        // Its output closes when it has finished recording.
        if hook.lines.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Disconnected) {
            bail!("it did not end after printing {{}}");
        }
        Ok(())
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.child.stdin.as_mut().context("the child has no input")?;
        input
            .write_all(format!("{message}\n").as_bytes())
            .map_err(|_| anyhow!("it exited without an answer"))
    }

    fn receive(&mut self, deadline: Instant) -> Result<Value> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => serde_json::from_str(&line)
                .map_err(|_| anyhow!("it printed something other than JSON")),
            Err(RecvTimeoutError::Timeout) => {
                bail!("it did not answer within {} seconds", PATIENCE.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => bail!("it exited without an answer"),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
