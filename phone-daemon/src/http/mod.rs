//! The two ports. No owner route exists on the agent port, and no agent credential works on the
//! owner port.

pub(crate) mod agent;
mod connections;
mod guard;
pub(crate) mod listener;
pub(crate) mod owner;
mod respond;

mod sendfile;
mod tls;

pub(crate) use tls::acceptor;
