//! The owner's commands for cards, prompts and clients.

use std::io::{IsTerminal, stdout};

use axum::http::Method;
use huahua_protocol::say;
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::gate::{Decision, PromptView};
use crate::http::owner::access::{
    AnswerRequest, Answered, CardRequest, ClientKind, ClientRequest, ClientRow, NewCard, NewClient,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a single-use card with which a computer can ask to pair
    Card {
        /// Packs to grant besides `device` and `device.extra`; naming `device` leaves out the second
        #[arg(long, value_delimiter = ',', value_name = "A,B")]
        packs: Vec<String>,
        /// How long the card lasts [default: 900, which is the most]
        #[arg(long, value_name = "SECONDS")]
        lifetime: Option<u64>,
    },
    /// List the prompts that wait for an answer
    Approvals,
    /// Say yes to a prompt
    Approve {
        #[command(flatten)]
        answer: AnswerArguments,
        /// Allow the same for the rest of this task, for what the prompt names
        #[arg(long, conflicts_with = "always")]
        task: bool,
    },
    /// Say no to a prompt
    Deny(AnswerArguments),
    /// List, add and revoke clients
    Clients {
        #[command(subcommand)]
        change: Option<ClientsCommand>,
    },
}

#[derive(clap::Args)]
pub(super) struct AnswerArguments {
    id: String,
    /// Remember the answer as a rule for this client, for what the prompt names
    #[arg(long)]
    always: bool,
}

#[derive(clap::Subcommand)]
pub(super) enum ClientsCommand {
    /// Make a token for an HTTP client
    Add {
        name: String,
        /// The packs to grant, or `all` [default: core,file.read,memory]
        #[arg(long, value_delimiter = ',', value_name = "A,B")]
        packs: Option<Vec<String>>,
    },
    /// Replace a client's packs
    Packs {
        /// Its id or its name
        id: String,
        #[arg(value_delimiter = ',', value_name = "A,B", required = true)]
        packs: Vec<String>,
    },
    /// Cut a client off, at once and for good
    Revoke {
        /// Its id or its name
        id: String,
    },
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Card { packs, lifetime } => {
                let request = CardRequest { packs, lifetime_seconds: lifetime };
                show_card(&owner.send(Method::POST, "/cards", &request).await?, out)
            }
            Self::Approvals => out.list(
                &owner.get::<Vec<PromptView>>("/approvals").await?,
                &out.say(say!("Nothing is waiting.", "没有等待回答的请求。")),
                |prompt| prompt_lines(prompt, out),
            ),
            Self::Approve { answer, task } => {
                let unless_always = if task { Decision::AllowTask } else { Decision::AllowOnce };
                answer.send([unless_always, Decision::AllowAlways], owner, out).await
            }
            Self::Deny(answer) => {
                answer.send([Decision::DenyOnce, Decision::DenyAlways], owner, out).await
            }
            Self::Clients { change: Some(change) } => change.run(owner, out).await,
            Self::Clients { change: None } => out.list(
                &owner.get::<Vec<ClientRow>>("/clients").await?,
                "There are no clients.",
                |client| {
                    let kind = match client.kind {
                        ClientKind::Host => "host",
                        ClientKind::Token => "token",
                    };
                    let state = match (client.stopped, client.connected) {
                        (true, _) => "  stopped",
                        (_, true) => "  connected",
                        _ => "",
                    };
                    vec![format!(
                        "{}  {kind:5}  {}  [{}]{state}",
                        client.id,
                        client.name,
                        client.packs.join(",")
                    )]
                },
            ),
        }
    }
}

impl AnswerArguments {
    async fn send(
        self,
        [once, always]: [Decision; 2],
        owner: &Owner,
        out: Output,
    ) -> anyhow::Result<()> {
        let request = AnswerRequest { decision: if self.always { always } else { once } };
        let answered: Answered = owner
            .send(Method::POST, &format!("/approvals/{}", encoded(&self.id)), &request)
            .await?;
        out.show(&answered, |Answered { prompt, decision }| {
            let done = match decision {
                Decision::AllowOnce => "Allowed once",
                Decision::AllowTask => "Allowed for this task",
                Decision::AllowAlways => "Allowed always",
                Decision::DenyOnce => "Denied once",
                Decision::DenyAlways => "Denied always",
            };
            vec![format!("{done}: {}: {}", prompt.client, prompt.summary)]
        })
    }
}

impl ClientsCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Add { name, packs } => {
                let client: NewClient =
                    owner.send(Method::POST, "/clients", &ClientRequest { name, packs }).await?;
                out.show(&client, |client| {
                    let url = client.url.iter().map(|url| format!("url    {url}"));
                    let lines =
                        [format!("id     {}", client.id), format!("token  {}", client.token)];
                    lines
                        .into_iter()
                        .chain(url)
                        .chain(["The token is shown only this once.".into()])
                        .collect()
                })
            }
            Self::Packs { id, packs } => {
                let () = owner
                    .send(Method::PUT, &format!("/clients/{}/packs", encoded(&id)), &packs)
                    .await?;
                out.show(&packs, |_| {
                    vec!["Saved. Many AI clients see new tools only after they reconnect.".into()]
                })
            }
            Self::Revoke { id } => {
                let () =
                    owner.send(Method::DELETE, &format!("/clients/{}", encoded(&id)), &()).await?;
                out.show(&serde_json::json!({ "revoked": id }), |_| vec![format!("Revoked {id}.")])
            }
        }
    }
}

fn show_card(card: &NewCard, out: Output) -> anyhow::Result<()> {
    out.show(card, |card| card.text.lines().map(str::to_owned).collect())?;
    if !out.json && stdout().is_terminal() {
        let code = QrCode::with_error_correction_level(&card.text, EcLevel::L)?;
        // Black on white whatever the terminal's theme, since scanners expect that.
        for row in code.render::<Dense1x2>().build().lines() {
            out.line(&format!("\x1b[30;107m{row}\x1b[0m"))?;
        }
        out.line(&format!("It works once, until {}.", local_time(card.expires_at_ms)))?;
    }
    Ok(())
}

fn prompt_lines(prompt: &PromptView, out: Output) -> Vec<String> {
    let PromptView { id, kind, client, summary, note, .. } = prompt;
    let mut lines = vec![format!("{id}  {kind}  {client}: {summary}")];
    lines.extend(prompt.detail.lines().map(|line| format!("    | {line}")));
    let note = (!note.is_empty()).then(|| say!("The agent says: {note}", "智能体自述：{note}"));
    let for_task = prompt.covers_task.iter().map(|what| {
        say!("A yes covers, until the task ends: {what}", "允许后，到任务结束前都适用于：{what}")
    });
    let remembers = prompt
        .remembers
        .iter()
        .map(|what| say!("--task and --always cover {what}", "--task 和 --always 适用于：{what}"));
    lines.extend(
        note.into_iter()
            .chain(for_task)
            .chain(remembers)
            .map(|text| format!("    {}", out.say(text))),
    );
    lines
}
