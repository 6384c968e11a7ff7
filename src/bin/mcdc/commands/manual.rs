//! `mcdc completions` and `mcdc man`: the command's description of itself, for shells and for `man`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;

use crate::failure::Failure;
use crate::outcome::Outcome;

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  mcdc completions bash > mcdc.bash
  mcdc completions zsh > _mcdc";

const MAN_EXAMPLES: &str = "\
Examples:
  mcdc man analyze > mcdc-analyze.1
  mcdc man --into man1";

/// Print the script that makes a shell complete this program's commands and flags
#[derive(Args)]
#[command(after_help = COMPLETIONS_EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut root: Command) -> Result<Outcome, Failure> {
        // The generator panics if a write fails, so it is given memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "mcdc", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Outcome::Done)
    }
}

/// Print a manual page, or write them all
#[derive(Args)]
#[command(after_help = MAN_EXAMPLES)]
pub struct Man {
    /// The command whose page is wanted [default: the page that lists them]
    command: Option<String>,
    /// Write every page into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "command")]
    into: Option<PathBuf>,
}

impl Man {
    pub fn run(self, root: Command) -> Result<Outcome, Failure> {
        let mut root = root.disable_help_subcommand(true);
        root.build();
        if let Some(folder) = &self.into {
            let unwritable = |error| Failure::new(format!("cannot write into {}: {error}", folder.display()));
            fs::create_dir_all(folder).map_err(unwritable)?;
            for command in root.get_subcommands().chain([&root]) {
                let name = command.get_display_name().unwrap_or(command.get_name());
                fs::write(folder.join(format!("{name}.1")), page(command)?).map_err(unwritable)?;
            }
            return Ok(Outcome::Done);
        }
        let unknown = |name| Failure::new(format!("there is no command `{name}`")).help("`mcdc --help` lists them");
        let command =
            self.command.map_or(Ok(&root), |name| root.find_subcommand(&name).ok_or_else(|| unknown(name)))?;
        io::stdout().write_all(&page(command)?)?;
        Ok(Outcome::Done)
    }
}

/// Each paragraph after the help becomes a section whose lines are kept, where the library would fill them.
fn page(command: &Command) -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let source = concat!("mcdc ", env!("CARGO_PKG_VERSION"));
    clap_mangen::Man::new(command.clone().after_help(None::<&str>)).source(source).render(&mut page)?;
    for paragraph in command.get_after_help().map(ToString::to_string).unwrap_or_default().split("\n\n") {
        let Some((title, lines)) = paragraph.split_once(":\n") else { continue };
        writeln!(page, ".SH \"{}\"\n.nf", title.to_uppercase())?;
        for line in lines.lines() {
            writeln!(page, "\\&{}", line.trim_start().replace('-', r"\-").replace('\'', r"\(aq"))?;
        }
        writeln!(page, ".fi")?;
    }
    Ok(page)
}
