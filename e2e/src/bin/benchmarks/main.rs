//! `cargo benchmarks`: measures HuAHua beside its peers, in one run, and prints a Markdown table.

mod errands;
mod files;
mod gate;
mod growth;
mod host;
mod measure;
mod memory;
mod screen;
mod soak;

use clap::Parser;
use clap::builder::PossibleValuesParser;

const GROUPS: [(&str, fn()); 11] = [
    ("screen", screen::run),
    ("errands", errands::run),
    ("gate", gate::run),
    ("read", files::small_read),
    ("search", files::search),
    ("transfers", files::transfers),
    ("files", files::at_scale),
    ("host", host::run),
    ("memory", memory::run),
    ("growth", growth::run),
    ("soak", soak::run),
];

/// Measures HuAHua beside its peers, which `.ci/setup` installs
#[derive(Parser)]
struct Benchmarks {
    /// The groups to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.map(|(name, _)| name)))]
    groups: Vec<String>,
    /// Only time a small read, for the `gate` group.
    #[arg(long, hide = true)]
    probe: bool,
}

fn main() {
    let Benchmarks { groups: chosen, probe } = Benchmarks::parse();
    huahua_e2e::harness::isolate_network();
    if probe {
        return gate::probe();
    }
    println!("| Work | HuAHua | Peer | Target | Result |\n|---|---|---|---|---|");
    for (name, run) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|group| group == name) {
            run();
        }
    }
}
