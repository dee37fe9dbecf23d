//! `litlabel completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Arguments, output::write_to};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel completions bash > ~/.local/share/bash-completion/completions/litlabel
  litlabel completions fish > ~/.config/fish/completions/litlabel.fish")]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "litlabel",
            &mut script,
        );
        write_to(None, |out| Ok(out.write_all(&script)?))
    }
}
