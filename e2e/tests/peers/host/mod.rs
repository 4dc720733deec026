//! The host on a real network of namespaces, and as its users install it.

mod install;
mod network;
mod real_clients;
