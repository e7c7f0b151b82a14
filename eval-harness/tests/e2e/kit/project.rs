//! A user's Cargo project, outside this workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Ran;

const HARNESS: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project {
    pub root: PathBuf,
}

/// All projects share one target folder, so that their dependencies are built once.
fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

impl Project {
    /// An empty folder. `name` must be one that no other test uses.
    pub fn empty(name: &str) -> Self {
        let root = scratch().join(name);
        for stale in [&root, &scratch().join("target/evals").join(name)] {
            let _ = fs::remove_dir_all(stale);
        }
        fs::create_dir_all(&root).unwrap();
        Self { root }
    }

    /// A package called `name` whose `tests/evals.rs` is `evals`, with the harness's default features.
    pub fn new(name: &str, evals: &str) -> Self {
        Self::with_features(name, &[], evals)
    }

    pub fn with_features(name: &str, features: &[&str], evals: &str) -> Self {
        let project = Self::empty(name);
        project.manifest(&format!(
            r#"
            [package]
            name = "{name}"
            edition = "2024"

            [dev-dependencies]
            eval-harness = {{ path = HARNESS, features = {features:?} }}
            serde = {{ version = "1", features = ["derive"] }}
            serde_json = "1"
            tokio = {{ version = "1", features = ["time"] }}

            [[test]]
            name = "evals"
            harness = false

            [workspace]
            "#
        ));
        project.write("src/lib.rs", "").write("tests/evals.rs", evals);
        project
    }

    /// Writes the root manifest, with `HARNESS` standing for the harness's path.
    pub fn manifest(&self, text: &str) -> &Self {
        fs::copy(Path::new(HARNESS).join("../Cargo.lock"), self.path("Cargo.lock")).unwrap();
        self.write("Cargo.toml", text.replace("HARNESS", &format!("{HARNESS:?}")))
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    /// Replaces every `old` in `file`, which must hold one.
    pub fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "no {old:?} in {file}:\n{text}");
        self.write(file, text.replace(old, new))
    }

    /// `program`, in the project's folder, with none of the variables of whatever runs these tests.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let prefixes = [
                "CI",
                "EVAL_",
                "NEXTEST",
                "GITHUB_",
                "RUST_TEST_",
                "RUST_BACKTRACE",
                "CARGO_TERM_",
            ];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env("CARGO_MANIFEST_DIR", &self.root)
            .env("CARGO_TARGET_DIR", scratch().join("target"))
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env("CARGO_INCREMENTAL", "0")
            .env("GIT_CEILING_DIRECTORIES", scratch());
        command
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> Ran {
        let settings =
            ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
        Ran::of(
            self.command("git")
                .args(settings.iter().flat_map(|setting| ["-c", setting]))
                .args(arguments),
        )
    }

    /// Commits everything, starting a repository if there is none.
    pub fn commit(&self) -> &Self {
        self.write(".gitignore", "/target\n/calls.log\n");
        for arguments in [&["init", "-b", "main"][..], &["add", "-A"], &["commit", "-m", "step"]] {
            self.git(arguments).exits(0);
        }
        self
    }

    pub fn cargo(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(env!("CARGO")).args(arguments))
    }

    /// Builds the `evals` target, and puts its binary where [`Self::evals`] runs it.
    pub fn build(&self) -> &Self {
        self.build_with(&[])
    }

    pub fn build_with(&self, flags: &[&str]) -> &Self {
        let built = self.cargo(&[&["test", "--test", "evals", "--no-run"], flags].concat());
        let (_, binary) = built.exits(0).stderr.trim_end().rsplit_once('(').unwrap();
        self.install(Path::new(binary.trim_end_matches(')')))
    }

    /// Makes `binary` this project's test binary. A link, unlike a copy, is never busy being written.
    pub fn install(&self, binary: &Path) -> &Self {
        let _ = fs::remove_file(self.binary());
        fs::create_dir_all(self.path("target")).unwrap();
        self.write("target/CACHEDIR.TAG", "");
        fs::hard_link(binary, self.binary()).unwrap();
        self
    }

    pub fn binary(&self) -> PathBuf {
        self.path("target/evals-binary").with_extension(std::env::consts::EXE_EXTENSION)
    }

    /// The built test binary with `arguments`, to add variables to or to spawn.
    pub fn evals(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.binary());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.evals(arguments))
    }
}
