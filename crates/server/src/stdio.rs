//! MCP over standard input and output, one request at a time, so that pipelined appends keep
//! their order.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::{self, Future};
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde_json::{Value, json};

use crate::framing;
use crate::handler::Handler;
use crate::tools::Tools;

/// Serves until the input ends.
pub fn serve_stdio(tools: Tools) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    // A client may write all its requests before it reads, so writing must not hold up reading.
    let (replies, queue) = mpsc::channel();
    let writer = std::thread::Builder::new().spawn(move || write_all(&queue))?;
    let transport = Stdio { replies, waiting: VecDeque::new(), batch: None, is_answering: false };
    let served = runtime.block_on(async {
        match Handler::new(tools).serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    drop(runtime);
    let _ = writer.join();
    served
}

fn write_all(queue: &Receiver<String>) {
    let mut output = io::stdout().lock();
    let _ = queue
        .iter()
        .try_for_each(|line| output.write_all(line.as_bytes()).and_then(|()| output.flush()));
}

struct Stdio {
    replies: Sender<String>,
    /// The rest of a batch.
    waiting: VecDeque<Value>,
    /// The replies to a batch so far, which go out as one list.
    batch: Option<Vec<Value>>,
    is_answering: bool,
}

impl Stdio {
    fn reply(&mut self, reply: Value) {
        match &mut self.batch {
            Some(batch) => batch.push(reply),
            None => drop(self.replies.send(format!("{reply}\n"))),
        }
    }

    /// Blocks the runtime's one thread, which has nothing else to do between requests.
    fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let value = match self.waiting.pop_front() {
                Some(value) => Ok(value),
                None => {
                    if let Some(batch) = self.batch.take().filter(|batch| !batch.is_empty()) {
                        self.reply(batch.into());
                    }
                    framing::next_value(&mut io::stdin().lock())?
                }
            };
            match value {
                Ok(Value::Array(batch)) if self.batch.is_none() && !batch.is_empty() => {
                    (self.waiting, self.batch) = (batch.into(), Some(Vec::new()));
                }
                value => match value.and_then(framing::message) {
                    Ok(None) => {}
                    Ok(message) => return message,
                    Err(error) => self.reply(error),
                },
            }
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        self.is_answering &=
            !matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        self.reply(json!(message));
        future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // rmcp drops this future when the reply is ready, and asks again once it has sent it.
        if self.is_answering {
            future::pending::<()>().await;
        }
        // Lets the tasks of earlier notifications finish, so that a flood of them does not pile up.
        tokio::task::yield_now().await;
        let message = self.next_message()?;
        self.is_answering = matches!(message, JsonRpcMessage::Request(_));
        Some(message)
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
