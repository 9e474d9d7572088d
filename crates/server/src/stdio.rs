//! MCP over standard input and output. A request is taken only once the one before it has done its
//! writing, so pipelined appends keep their order. A slow lookup holds up no later request.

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
use tokio::sync::{mpsc as channel, watch};

use crate::framing;
use crate::handler::Handler;
use crate::tools::Tools;

/// More lookups than this wait their turn.
const LOOKUP_THREADS: usize = 4;

/// Serves until the input ends, and every request has been answered.
pub fn serve_stdio(tools: Tools) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(LOOKUP_THREADS)
        .build()?;
    // A client may write all its requests before it reads, so writing must not hold up reading.
    let (replies, queue) = mpsc::channel();
    let writer = std::thread::Builder::new().spawn(move || write_all(&queue))?;
    let (handler, (sender, input)) = (Handler::new(tools), channel::channel(1));
    std::thread::Builder::new().spawn(move || read_all(&sender))?;
    let looking_up = handler.looking_up.subscribe();
    let transport = Stdio {
        input,
        replies,
        waiting: VecDeque::new(),
        batch: None,
        next_batch: None,
        unanswered: 0,
        looking_up,
    };
    let served = runtime.block_on(async {
        match handler.serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    drop(runtime);
    let _ = writer.join();
    served
}

fn read_all(values: &channel::Sender<Result<Value, Value>>) {
    let mut input = io::stdin().lock();
    while let Some(value) = framing::next_value(&mut input)
        && values.blocking_send(value).is_ok()
    {}
}

fn write_all(queue: &Receiver<String>) {
    let mut output = io::stdout().lock();
    let _ = queue
        .iter()
        .try_for_each(|line| output.write_all(line.as_bytes()).and_then(|()| output.flush()));
}

struct Stdio {
    /// Each line as JSON, or else the error to send.
    input: channel::Receiver<Result<Value, Value>>,
    replies: Sender<String>,
    /// The rest of a batch.
    waiting: VecDeque<Value>,
    /// The replies to a batch so far, which go out as one list.
    batch: Option<Vec<Value>>,
    /// A batch that starts once the earlier requests have been answered.
    next_batch: Option<Vec<Value>>,
    unanswered: usize,
    looking_up: watch::Receiver<usize>,
}

impl Stdio {
    fn reply(&mut self, reply: Value) {
        match &mut self.batch {
            Some(batch) => batch.push(reply),
            None => drop(self.replies.send(format!("{reply}\n"))),
        }
    }

    /// rmcp drops this future whenever a reply is ready, and asks again once it has sent it. So
    /// each wait here comes before anything is taken from the input, or loses nothing.
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let (unanswered, is_batched) =
                (self.unanswered, self.batch.is_some() || self.next_batch.is_some());
            let is_free =
                |looking_up: &usize| unanswered <= if is_batched { 0 } else { *looking_up };
            self.looking_up.wait_for(is_free).await.ok()?;
            if let Some(batch) = self.next_batch.take() {
                (self.waiting, self.batch) = (batch.into(), Some(Vec::new()));
            }
            let value = match self.waiting.pop_front() {
                Some(value) => Ok(value),
                None => {
                    if let Some(batch) = self.batch.take().filter(|batch| !batch.is_empty()) {
                        self.reply(batch.into());
                    }
                    match self.input.recv().await {
                        None if unanswered > 0 => future::pending().await,
                        value => value?,
                    }
                }
            };
            match value {
                Ok(Value::Array(batch)) if self.batch.is_none() && !batch.is_empty() => {
                    self.next_batch = Some(batch)
                }
                // rmcp would leave a cancelled request without the reply that is waited for here.
                Ok(value) if value["method"] == "notifications/cancelled" => {}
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
        let is_answer = matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        self.unanswered = self.unanswered.saturating_sub(is_answer.into());
        self.reply(json!(message));
        future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // Lets the tasks of earlier notifications finish, so that a flood of them does not pile up.
        tokio::task::yield_now().await;
        let message = self.next_message().await?;
        self.unanswered += usize::from(matches!(message, JsonRpcMessage::Request(_)));
        Some(message)
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
