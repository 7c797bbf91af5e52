//! The `savegame` command.

fn main() -> std::process::ExitCode {
    savegame::cli::main()
}
