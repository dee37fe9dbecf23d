//! `litlabel completions`.

use clap_complete::Shell;

use crate::context::Context;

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
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let mut program = context.program.clone();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "litlabel", &mut script);
        context.console.write_text(None, str::from_utf8(&script)?)
    }
}
