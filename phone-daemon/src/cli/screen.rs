//! The owner's commands for keeping apps from agents.

use axum::http::Method;

use super::output::Output;
use super::owner::Owner;
use crate::gate::Protected;
use crate::screen::apps::App;

const PROTECTED: &str = "/screen/protected";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the phone's apps
    Apps,
    /// Keep agents from seeing or touching these apps; without any, list the protected ones
    Protect {
        #[arg(value_name = "PACKAGE")]
        packages: Vec<String>,
    },
    /// Let agents use these apps again
    Unprotect {
        #[arg(required = true, value_name = "PACKAGE")]
        packages: Vec<String>,
    },
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let mut protected: Protected = owner.get(PROTECTED).await?;
        let before = protected.packages.clone();
        match self {
            Self::Apps => {
                let apps: Vec<App> = owner.get("/screen/apps").await?;
                return out.list(&apps, "There are no apps.", |app| {
                    let mark = if protected.covers(&app.package) { "  (protected)" } else { "" };
                    vec![format!("{}  {}{mark}", app.package, app.label)]
                });
            }
            Self::Protect { packages } => protected.packages.extend(packages),
            Self::Unprotect { packages } => {
                for package in packages {
                    let known = protected.packages.remove(&package);
                    anyhow::ensure!(known, "{package:?} is not protected: `protect` lists what is");
                }
            }
        }
        if protected.packages != before {
            protected = owner.send(Method::PUT, PROTECTED, &protected).await?;
        }
        let packages = Vec::from_iter(protected.packages);
        out.list(&packages, "No app is protected.", |package| vec![package.clone()])
    }
}
